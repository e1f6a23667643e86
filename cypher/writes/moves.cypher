// Rows end with the properties that changed. Setting one to the value that it has would still rewrite its index entries.
UNWIND $rows AS row
// include placed
MATCH (entity:Entity {world: $world, id: stated.id})
USING INDEX SEEK entity:Entity(world, id)
WITH entity, properties, row[3] AS changed, level, footprint
SET entity += changed {.*, box: properties.box, position: properties.position, cell: properties.cell, last_seen: properties.last_seen}
// include widen_grid
