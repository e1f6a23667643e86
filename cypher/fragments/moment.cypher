// -> world, and now_us: the newest time stated in it. Only the past needs `movers`.
MATCH (world:World {name: $world})
USING INDEX SEEK world:World(name)
WITH world, world.clock_us AS now_us, [] AS movers
