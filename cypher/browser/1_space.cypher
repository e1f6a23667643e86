// Space
// Distance is the gap between surfaces, in metres.

// What is there
CALL ground.count($world)

// The five nearest things
CALL ground.nearest($world, $id, 5)

// Everything within 3 m, as a graph
CALL ground.around($world, $id, 3)

// What stands on or in what
MATCH path = (thing:Entity {world: $world})-[:ON|INSIDE]->() WHERE thing.id > '' RETURN path LIMIT 40

// What is in each zone
MATCH (zone:Zone {world: $world})<-[:IN]-(thing:Entity {status: 'present'})
RETURN zone.name AS zone, thing.label AS label, count(*) AS things ORDER BY zone, label
