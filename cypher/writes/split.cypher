// $whole lists tracks that go over whole; $cut lists [track, new number] for those that go on in the new entity.
// include entity
MATCH (parted:Entity {world: $world, id: $new_id}) USING INDEX SEEK parted:Entity(world, id)
CALL (entity, parted) {
  MATCH (track:Track)-[of:OF]->(entity) WHERE track.number IN $whole
  CREATE (track)-[:OF]->(parted)
  DELETE of
}
CALL (entity, parted) {
  UNWIND $cut AS cut
  MATCH (session:Session)-[:SAW]->(track:Track)-[:OF]->(entity) WHERE track.number = cut[0]
  CREATE (session)-[:SAW]->(rest:Track)-[:OF]->(parted)
  SET rest = track {.*, number: cut[1]}
}
CALL (parted) {
  MATCH (track:Track)-[:OF]->(parted) WHERE track.counter IS NULL AND track.key = $id
  SET track.key = $new_id
}
MATCH (alias:Alias {world: $world, id: $new_id}) USING INDEX SEEK alias:Alias(world, id)
DELETE alias
