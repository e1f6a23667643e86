// Points everything that named the other entity at the kept one.
MATCH (kept:Entity {world: $world, id: $kept}) USING INDEX SEEK kept:Entity(world, id)
MATCH (other:Entity {world: $world, id: $other}) USING INDEX SEEK other:Entity(world, id)
CALL (kept, other) {
  MATCH (track:Track)-[of:OF]->(other)
  CREATE (track)-[:OF]->(kept)
  DELETE of
}
CALL (kept, other) {
  MATCH (action:Action)-[:HANDLED]->(other)
  SET action.entity = $kept
  CREATE (action)-[:HANDLED]->(kept)
}
CALL (kept, other) {
  MATCH (action:Action)-[:BY]->(other)
  SET action.by = $kept
  CREATE (action)-[:BY]->(kept)
}
CALL (kept, other) {
  MATCH (answer:Answer)-[:USED]->(other)
  MERGE (answer)-[:USED]->(kept)
}
CALL () {
  // include aliases
    AND alias.entity = $other
  SET alias.entity = $kept
}
MERGE (alias:Alias {world: $world, id: $other})
SET alias.entity = $kept, alias += $echo
