// Each time in a period at which anything was sighted, with the still things whose state began then (null for too many).
CALL () {
  MATCH (frame:Frame {world: $world}) USING INDEX SEEK frame:Frame(world, time_us)
  WHERE $from_us <= frame.time_us <= $until_us
  RETURN frame.time_us AS time_us, [] AS ids
  UNION
  MATCH (moment:Moment {world: $world}) USING INDEX SEEK moment:Moment(world, time_us)
  WHERE $from_us <= moment.time_us <= $until_us
  RETURN moment.time_us AS time_us, moment.ids AS ids
  UNION
  MATCH (look:Look {world: $world, complete: true}) USING INDEX SEEK look:Look(world, complete, until_us)
  WHERE $from_us <= look.until_us <= $until_us
  RETURN look.until_us AS time_us, [] AS ids
}
WITH time_us, collect([ids]) AS lists ORDER BY time_us
RETURN collect([time_us, reduce(ids = [], each IN lists | ids + each[0])]) AS times
