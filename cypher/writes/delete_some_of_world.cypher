CALL () {
  MATCH (entity:Entity {world: $world}) USING INDEX entity:Entity(world, id) WHERE entity.id IS NOT NULL
  UNWIND [(track:Track)-[:OF]->(entity) | track] + entity AS node
  RETURN node
  UNION ALL
  MATCH (node:State {world: $world}) USING INDEX node:State(world, id, until_us)
  WHERE node.id IS NOT NULL AND node.until_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Frame {world: $world}) USING INDEX node:Frame(world, time_us) WHERE node.time_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Moment {world: $world}) USING INDEX node:Moment(world, time_us) WHERE node.time_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Look {world: $world}) USING INDEX node:Look(world, until_us) WHERE node.until_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Action {world: $world}) USING INDEX node:Action(world, time_us) WHERE node.time_us IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Correction {world: $world}) USING INDEX node:Correction(world, number) WHERE node.number IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Alias {world: $world}) USING INDEX node:Alias(world, id) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Label {world: $world}) USING INDEX node:Label(world, name) WHERE node.name IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Rule {world: $world}) USING INDEX node:Rule(world, name) WHERE node.name IS NOT NULL RETURN node
}
WITH node LIMIT $limit
WITH collect(node) AS doomed
FOREACH (node IN doomed | DETACH DELETE node)
RETURN size(doomed) AS deleted
