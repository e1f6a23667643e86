// labels (stored labels, or null for all) -> other: the entities that are present now.
CALL (labels) {
  WITH labels WHERE labels IS NULL
  MATCH (other:Entity {world: $world})
  USING INDEX SEEK other:Entity(world, label, cell)
  WHERE other.label IS NOT NULL AND other.cell IS NOT NULL
  RETURN other
  UNION ALL
  UNWIND labels AS wanted_label
  MATCH (other:Entity {world: $world, label: wanted_label})
  USING INDEX SEEK other:Entity(world, label, cell)
  WHERE other.cell IS NOT NULL
  RETURN other
}
