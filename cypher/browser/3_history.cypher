// History
// Procedures that measure take a time after their other arguments.

// Each load and stream
MATCH (:World {name: $world})-[:HAS]->(session)
RETURN session.number AS number, session.source AS source, session.observations AS observations ORDER BY number

// What was there a minute before the newest time
MATCH (world:World {name: $world})
CALL ground.count($world, world.now - duration('PT1M')) YIELD label, count RETURN label, count

// What was nearby when the newest incident began
CALL ground.incidents($world) YIELD incident, start WHERE start IS NOT NULL WITH incident, start LIMIT 1
CALL ground.near($world, incident.entities[0], 3, start) YIELD id, distance RETURN start, id, distance

// What is no longer there
MATCH (thing:Entity {world: $world}) WHERE thing.id > '' AND thing.status <> 'present'
RETURN thing.id AS id, thing.status AS status, thing.last_seen AS last_seen LIMIT 25
