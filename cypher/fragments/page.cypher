// labels, $after, $limit -> other: at least the first $limit present things whose id follows $after.
CALL (labels) {
  WITH labels WHERE labels IS NULL
  MATCH (other:Entity {world: $world})
  USING INDEX SEEK other:Entity(world, id)
  WHERE other.id > $after AND other.status = 'present'
  RETURN other ORDER BY other.world, other.id LIMIT $limit
  UNION ALL
  WITH coalesce(labels, []) AS wanted_labels
  UNWIND wanted_labels AS wanted_label
  MATCH (other:Entity {world: $world, label: wanted_label})
  USING INDEX SEEK other:Entity(world, label, cell)
  WHERE other.cell IS NOT NULL AND other.id > $after
  RETURN other
}
