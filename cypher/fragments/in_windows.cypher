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
  WITH wanted_label, coalesce(head([pair IN world['reach_by_label'] WHERE pair[0] = wanted_label])[1], world.grid_reach) AS grid_reach
  // include windows
  MATCH (other:Entity {world: $world, label: wanted_label})
  USING INDEX other:Entity(world, label, cell)
  WHERE first_cell <= other.cell <= last_cell
  RETURN other
}
