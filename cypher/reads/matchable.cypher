UNWIND $ids AS id
MATCH (other:Entity {world: $world, id: id})
USING INDEX SEEK other:Entity(world, id)
RETURN collect(
  // include matchable
) AS things
