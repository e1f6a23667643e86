CALL () {
  MATCH (world:World {name: $world})
  SET world.writes = world.writes + 1, world:DeletedWorld
  REMOVE world:World
  RETURN world
  UNION
  MATCH (world:DeletedWorld {name: $world})
  REMOVE world.restore
  RETURN world
}
RETURN world.name AS name
