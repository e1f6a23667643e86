MATCH (world:DeletedWorld {name: $world})
FOREACH (part IN [(world)-[:HAS|SPEAKS|TELLS]->(part) | part] | DETACH DELETE part)
DELETE world
