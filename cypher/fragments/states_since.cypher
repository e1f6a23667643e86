// wanted ([id, time]) -> state: those of that entity that end then or later.
MATCH (state:State {world: $world, id: wanted[0]})
USING INDEX SEEK state:State(world, id, until_us)
WHERE state.until_us >= wanted[1]
