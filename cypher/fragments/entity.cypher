// $id -> entity, present or not.
MATCH (entity:Entity {world: $world, id: $id})
USING INDEX entity:Entity(world, id)
