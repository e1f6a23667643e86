// a (a box), reach, labels (stored labels, or null for all) -> other: the present entities in the cells around `a`.
// Each label costs its own seeks, so for many labels in a small area it is quicker to read whatever is there.
WITH *, labels IS NULL OR size(labels) > LABELS_WORTH_SEEKS + 2 * (reach + a[REACH_X]) AS reads_all
CALL (world, a, reach, labels, reads_all) {
  WITH world.grid_reach AS grid_reach WHERE reads_all
  // include windows
  MATCH (other:Entity {world: $world})
  USING INDEX SEEK other:Entity(world, cell)
  WHERE first_cell <= other.cell <= last_cell AND (labels IS NULL OR other.label IN labels)
  RETURN other
  UNION ALL
  UNWIND CASE WHEN reads_all THEN [] ELSE labels END AS wanted_label
  // Only an evaluation's `world` has grid_labels (fragments/world_for_searching.cypher).
  WITH wanted_label, world.grid_reach AS of_all,
    head([i IN range(0, coalesce(size(world.grid_labels), 0) - 1) WHERE world.grid_labels[i] = wanted_label]) AS place
  WITH wanted_label, CASE WHEN place IS NULL THEN of_all
    ELSE world.grid_reach_by_label[place * size(of_all)..(place + 1) * size(of_all)] END AS grid_reach
  // include windows
  MATCH (other:Entity {world: $world, label: wanted_label})
  USING INDEX SEEK other:Entity(world, label, cell)
  WHERE first_cell <= other.cell <= last_cell
  RETURN other
}
