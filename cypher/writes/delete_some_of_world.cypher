CALL () {
  MATCH (answer:Answer {world: $world}) USING INDEX SEEK answer:Answer(world, id) WHERE answer.id IS NOT NULL
  UNWIND [(answer)-[:TOOK]->(step:Step) | step] + answer AS node
  RETURN node
  UNION ALL
  MATCH (entity:Entity {world: $world}) USING INDEX SEEK entity:Entity(world, id) WHERE entity.id IS NOT NULL
  UNWIND [(track:Track)-[:OF]->(entity) | track] + entity AS node
  RETURN node
  UNION ALL
  MATCH (node:State {world: $world}) USING INDEX SEEK node:State(world, id, until_us)
  WHERE node.id IS NOT NULL AND node.until_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Frame {world: $world}) USING INDEX SEEK node:Frame(world, time_us) WHERE node.time_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Moment {world: $world}) USING INDEX SEEK node:Moment(world, time_us) WHERE node.time_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Look {world: $world}) USING INDEX SEEK node:Look(world, until_us) WHERE node.until_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Action {world: $world}) USING INDEX SEEK node:Action(world, time_us) WHERE node.time_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Correction {world: $world}) USING INDEX SEEK node:Correction(world, number) WHERE node.number IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Alias {world: $world}) USING INDEX SEEK node:Alias(world, id) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Label {world: $world}) USING INDEX SEEK node:Label(world, name) WHERE node.name IS NOT NULL RETURN node
  UNION ALL
  MATCH (rule:Rule {world: $world}) USING INDEX SEEK rule:Rule(world, name) WHERE rule.name IS NOT NULL
  RETURN rule AS node
  UNION ALL
  MATCH (node:Zone {world: $world}) USING INDEX SEEK node:Zone(world, name) WHERE node.name IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Measure {world: $world}) USING INDEX SEEK node:Measure(world, id) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Outcome {world: $world}) USING INDEX SEEK node:Outcome(world, rule) WHERE node.rule IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Episode {world: $world}) USING INDEX SEEK node:Episode(world, number) WHERE node.number IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Event {world: $world}) USING INDEX SEEK node:Event(world, number) WHERE node.number IS NOT NULL RETURN node
}
WITH node LIMIT $limit
WITH collect(node) AS doomed
FOREACH (part IN reduce(parts = [], rule IN [node IN doomed WHERE node:Rule] |
  parts + [(rule)-[:ALL_OF|ANY_OF|WHERE*1..3]->(part) | part]) | DETACH DELETE part)
FOREACH (node IN doomed | DETACH DELETE node)
RETURN size(doomed) AS deleted
