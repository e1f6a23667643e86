// -> world, now_us ($at), and the movers of that time.
MATCH (world:World {name: $world})
USING INDEX SEEK world:World(name)
WITH world,
  // include at_us
  AS now_us
WHERE now_us >= coalesce(world.horizon_us, DAWN_US)
// include held_movers
