// number, from_us, until_us -> frame: those of that period that hold that entity.
MATCH (frame:Frame {world: $world})
USING INDEX SEEK frame:Frame(world, time_us)
WHERE from_us <= frame.time_us <= until_us AND number IN frame.entities
