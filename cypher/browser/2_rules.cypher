// Rules
// A rule passes, is violated, or is unknown. A pass gives no row.

// How the rules stand now
CALL ground.check($world)

// The same, as a graph
CALL ground.findings($world)

// The newest incidents, with their rules and things
CALL ground.incidents($world) YIELD paths RETURN paths LIMIT 25

// Who is involved most often
MATCH (:Rule {world: $world, in_force: true})<-[:BREAKS]-(incident:Incident)-[:INVOLVES]->(thing)
RETURN thing.id AS id, count(incident) AS incidents ORDER BY incidents DESC, id LIMIT 10

// How the rules are stored
MATCH path = (:Rule {world: $world, in_force: true})-[:ALL_OF]->()-[:ANY_OF]->() RETURN path
