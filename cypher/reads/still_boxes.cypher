// In the order of the grid, so that neighbours are linked together.
MATCH (entity:Entity {world: $world})
USING INDEX entity:Entity(world, cell)
WHERE entity.cell IS NOT NULL AND entity.hold_us IS NULL
RETURN entity.id AS id, entity.box AS box
