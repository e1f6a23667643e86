// a (a box), reach, labels (stored labels, or null for all) -> other: the present entities in the cells around `a`.
CALL (world, a, reach, labels) {
  WITH world.grid_reach AS grid_reach WHERE labels IS NULL
  // include windows
  MATCH (other:Entity {world: $world})
  USING INDEX other:Entity(world, cell)
  WHERE first_cell <= other.cell <= last_cell
  RETURN other
  UNION ALL
  UNWIND labels AS wanted_label
  // Only an evaluation's `world` has grid_labels (fragments/world_for_searching.cypher).
  WITH wanted_label, world.grid_reach AS of_all,
    head([i IN range(0, coalesce(size(world.grid_labels), 0) - 1) WHERE world.grid_labels[i] = wanted_label]) AS place
  WITH wanted_label, CASE WHEN place IS NULL THEN of_all
    ELSE world.grid_reach_by_label[place * size(of_all)..(place + 1) * size(of_all)] END AS grid_reach
  // include windows
  MATCH (other:Entity {world: $world, label: wanted_label})
  USING INDEX other:Entity(world, label, cell)
  WHERE first_cell <= other.cell <= last_cell
  RETURN other
}
