// An expression: when either of `parties` was last sighted before now, if that is within `hold_us`.
head(COLLECT {
  UNWIND [thing IN parties WHERE thing.hold_us IS NOT NULL | thing.number] AS number
  WITH number, now_us - hold_us AS from_us, now_us - 1 AS until_us
  // include frames_of_mover
  RETURN frame.time_us ORDER BY frame.time_us DESC LIMIT 1
})
