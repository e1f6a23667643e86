// a (a box), reach, labels (stored labels, or null for all) -> other: the present entities in the cells around `a`.
CALL (world, a, reach, labels) {
  WITH labels WHERE labels IS NULL
  // include windows
  MATCH (other:Entity {world: $world})
  USING INDEX other:Entity(world, cell)
  WHERE first_cell <= other.cell <= last_cell
  RETURN other
  UNION ALL
  UNWIND labels AS wanted_label
  // include windows
  MATCH (other:Entity {world: $world, label: wanted_label})
  USING INDEX other:Entity(world, label, cell)
  WHERE first_cell <= other.cell <= last_cell
  RETURN other
}
