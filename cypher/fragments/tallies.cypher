// labels (stored labels, or null for all) -> label, count: from the index alone, without reading any entity.
UNWIND coalesce(labels, COLLECT {
  MATCH (known:Label {world: $world}) USING INDEX SEEK known:Label(world, name) WHERE known.name IS NOT NULL RETURN known.name
}) AS label
WITH label, COUNT {
  MATCH (other:Entity {world: $world, label: label}) USING INDEX SEEK other:Entity(world, label, cell) WHERE other.cell IS NOT NULL
} AS count
WHERE count > 0
