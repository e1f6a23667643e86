// Those of $ids that are present, and all of them that the world has ever known.
// include moment
UNWIND $ids AS wanted_id
// include by_id
WITH collect([other.box,
  // include description
]) AS things
RETURN things, COLLECT {
  UNWIND $ids AS id
  MATCH (known:Entity {world: $world, id: id}) USING INDEX SEEK known:Entity(world, id)
  RETURN id
} AS known
