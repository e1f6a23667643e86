CALL () {
  WITH $id AS id WHERE id IS NULL
  // include sessions
  RETURN session
  UNION
  MATCH (entity:Entity {world: $world, id: $id})<-[:OF]-(:Track)<-[:SAW]-(session:Session)
  USING INDEX SEEK entity:Entity(world, id)
  RETURN session
}
RETURN session {.*, started: null} AS session ORDER BY session.number
