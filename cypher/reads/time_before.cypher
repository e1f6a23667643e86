CALL () {
  MATCH (frame:Frame {world: $world}) USING INDEX SEEK frame:Frame(world, time_us) WHERE frame.time_us < $before_us
  RETURN frame.time_us AS time_us ORDER BY frame.world DESC, frame.time_us DESC LIMIT 1
  UNION ALL
  MATCH (moment:Moment {world: $world}) USING INDEX SEEK moment:Moment(world, time_us) WHERE moment.time_us < $before_us
  RETURN moment.time_us AS time_us ORDER BY moment.world DESC, moment.time_us DESC LIMIT 1
}
RETURN coalesce(max(time_us), DAWN_US) AS time_us
