// Rows end with the entity's tracks.
OPTIONAL MATCH (session:Session {world: $world, number: $session})
USING INDEX SEEK session:Session(world, number)
UNWIND $rows AS row
// include placed
CREATE (entity:Entity)
SET entity += properties
WITH session, entity, row[3] AS tracks, level, footprint
// include create_tracks
// include widen_grid
