// wanted_id -> other, if it was present.
CALL (wanted_id, now_us, movers) {
  MATCH (other:State {world: $world, id: wanted_id})
  USING INDEX SEEK other:State(world, id, until_us)
  WHERE other.until_us > now_us AND other.from_us <= now_us AND other.status = 'present'
  RETURN other
  UNION ALL
  MATCH (other:Entity {world: $world, id: wanted_id})
  USING INDEX SEEK other:Entity(world, id)
  WHERE other.from_us <= now_us AND other.status = 'present'
  RETURN other
  UNION ALL
  MATCH (wanted:Entity {world: $world, id: wanted_id})
  USING INDEX SEEK wanted:Entity(world, id)
  WITH wanted.number AS number
  UNWIND [mover IN movers WHERE mover.number = number] AS mover
  // include mover
  RETURN other
}
