// wanted_id -> other, if it is present.
MATCH (other:Entity {world: $world, id: wanted_id})
USING INDEX SEEK other:Entity(world, id)
WHERE other.status = 'present'
