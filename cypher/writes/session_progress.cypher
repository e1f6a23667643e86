// include session
SET session.observations = session.observations + $observations, session.active_us = $now_us,
  session.first_us = CASE WHEN $first_us IS NULL OR session.first_us < $first_us THEN session.first_us ELSE $first_us END,
  session.last_us = CASE WHEN $last_us IS NULL OR session.last_us > $last_us THEN session.last_us ELSE $last_us END
WITH session
UNWIND $tracks AS row
MATCH (entity:Entity {world: $world, id: row[0]})
USING INDEX SEEK entity:Entity(world, id)
WITH session, entity, row[1] AS tracks
// include create_tracks
