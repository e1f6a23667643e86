CALL () {
  MATCH (session:Session {world: $world}) USING INDEX SEEK session:Session(world, silence_us)
  WHERE session.silence_us IS NOT NULL AND session.source = $name
  REMOVE session.silence_us
  RETURN session AS node
  UNION ALL
  MATCH (entity:Entity {world: $world, id: $name}) USING INDEX SEEK entity:Entity(world, id)
  WHERE entity.must_report
  REMOVE entity.must_report
  RETURN entity AS node
}
RETURN count(node) AS stopped
