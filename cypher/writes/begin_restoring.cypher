MATCH (world:World {name: $world})
SET world:DeletedWorld, world.restore = $token
REMOVE world:World
