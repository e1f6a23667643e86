// A pick stays open until the next action on the same thing.
// include session
MATCH (entity:Entity {world: $world, id: $action.entity}) USING INDEX SEEK entity:Entity(world, id)
OPTIONAL MATCH (actor:Entity {world: $world, id: $action.by}) USING INDEX SEEK actor:Entity(world, id)
WITH *, $action.time_us AS us
FOREACH (earlier IN [(earlier:Action)-[:HANDLED]->(entity) WHERE earlier.open | earlier] | REMOVE earlier.open)
CREATE (session)-[:DID]->(action:Action)-[:HANDLED]->(entity)
SET action = $action, action.world = $world, action.open = CASE WHEN $action.kind = 'pick' THEN true END, action.time =
  // include datetime
FOREACH (_ IN CASE WHEN actor IS NULL THEN [] ELSE [1] END | CREATE (action)-[:BY]->(actor))
