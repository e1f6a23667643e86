// include moment
UNWIND movers AS mover
MATCH (entity:Entity {world: $world, number: mover.number})
USING INDEX SEEK entity:Entity(world, number)
RETURN entity.id AS id
