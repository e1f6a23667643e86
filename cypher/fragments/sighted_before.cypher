// An expression: when either of `parties` was last sighted before now, if that is within `hold_us`.
head(COLLECT {
  WITH [thing IN parties WHERE thing.hold_us IS NOT NULL | thing.number] AS numbers
  MATCH (frame:Frame {world: $world})
  USING INDEX SEEK frame:Frame(world, time_us)
  WHERE now_us - hold_us <= frame.time_us < now_us AND any(number IN numbers WHERE number IN frame.entities)
  RETURN frame.time_us ORDER BY frame.world DESC, frame.time_us DESC LIMIT 1
})
