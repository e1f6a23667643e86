// session, entity, tracks ([number, a tracker's counter or null]) -> Tracks. Only a counter is ever looked up.
FOREACH (track IN tracks |
  CREATE (session)-[:SAW]->(:Track {
    session: $session, number: track[0], key: coalesce(track[1], entity.id),
    counter: track[1], world: CASE WHEN track[1] IS NOT NULL THEN $world END
  })-[:OF]->(entity))
