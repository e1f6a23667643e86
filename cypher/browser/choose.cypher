MATCH (world:World) WITH world ORDER BY world.now IS NULL, world.now DESC, world.name LIMIT 1
RETURN world.name AS world, head(COLLECT {
  MATCH (thing:Entity {world: world.name, status: 'present'}) WHERE thing.id > '' RETURN thing.id LIMIT 1
}) AS id
