// session, entity, tracks ([number, key, whether that is a tracker's counter]) -> Tracks. Only a counter is ever looked up.
FOREACH (track IN tracks |
  CREATE (session)-[:SAW]->(:Track {
    session: $session, number: track[0], key: track[1],
    counter: CASE WHEN track[2] THEN track[1] END, world: CASE WHEN track[2] THEN $world END
  })-[:OF]->(entity))
