// Takes the world's lock, in a transaction that is then rolled back.
MATCH (world:World {name: $world})
USING INDEX SEEK world:World(name)
SET world.writes = world.writes + 1
