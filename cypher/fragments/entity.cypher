// $id -> entity, present or not.
MATCH (entity:Entity {world: $world, id: $id})
USING INDEX SEEK entity:Entity(world, id)
