// The entities that a session's counters are bound to, and which of some others have a counter in it.
RETURN COLLECT {
  UNWIND $counters AS counter
  MATCH (track:Track {world: $world, session: $session, counter: counter})-[:OF]->(entity)
  USING INDEX SEEK track:Track(world, session, counter)
  RETURN [counter, entity.id] ORDER BY track.number
} AS bound, COLLECT {
  UNWIND $ids AS id
  MATCH (entity:Entity {world: $world, id: id})<-[:OF]-(track)
  USING INDEX SEEK entity:Entity(world, id)
  WHERE track.session = $session AND track.counter IS NOT NULL
  RETURN id
} AS counted
