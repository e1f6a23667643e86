// session, entity, tracks -> Tracks.
FOREACH (track IN tracks |
  CREATE (session)-[:SAW]->(:Track {
    world: $world, session: $session, number: track.number, key: track.key, counter: track.counter
  })-[:OF]->(entity))
