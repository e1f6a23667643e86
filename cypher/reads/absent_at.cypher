// Those that were absent at a time, as they had last been seen.
UNWIND $ids AS id
CALL (id) {
  MATCH (other:State {world: $world, id: id}) USING INDEX SEEK other:State(world, id, until_us)
  WHERE other.until_us > $at_us
  RETURN other
  UNION ALL
  MATCH (other:Entity {world: $world, id: id}) USING INDEX SEEK other:Entity(world, id)
  RETURN other
}
WITH other WHERE other.from_us <= $at_us AND other.status = 'absent'
RETURN
  // include description
  AS description
