// Provenance
// Every entity, answer and submission leads back to what it was made from.

// Which sessions saw a thing, and who corrected or moved it
CALL ground.provenance($world, $id)

// The newest answers, and the things that they used
MATCH (answer:Answer {world: $world}) WITH answer ORDER BY answer.asked DESC LIMIT 5
MATCH path = (answer)-[:USED|TOOK]->() RETURN path LIMIT 50

// How the newest machine-learning run went
MATCH (run:Run) WHERE EXISTS { (:Attempt)-[:WAS_STARTED_BY]->(run) } WITH run ORDER BY run.started DESC LIMIT 1
MATCH path = (run)<-[:WAS_STARTED_BY|WAS_GENERATED_BY*1..2]-() RETURN path

// Which runs used data with a leak
CALL ground.leaks()

// Every procedure, and what it does
SHOW PROCEDURES YIELD name, description, signature WHERE name STARTS WITH 'ground.'
