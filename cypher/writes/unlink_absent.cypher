MATCH (entity:Entity {world: $world})
USING INDEX SEEK entity:Entity(world, vacated_cell)
WHERE entity.vacated_cell IS NOT NULL
// include unlink
