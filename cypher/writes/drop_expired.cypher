CALL () {
  MATCH (answer:Answer {world: $world}) USING INDEX SEEK answer:Answer(world, time_us) WHERE answer.time_us < $horizon_us
  UNWIND [(answer)-[:TOOK]->(step:Step) | step] + answer AS node
  RETURN node
  UNION ALL
  MATCH (node:Frame {world: $world}) USING INDEX SEEK node:Frame(world, time_us) WHERE node.time_us < $frames_before_us RETURN node
  UNION ALL
  MATCH (node:State {world: $world}) USING INDEX SEEK node:State(world, until)
  WHERE node.until < datetime.fromepochmillis($horizon_us / 1000 - 1) RETURN node
  UNION ALL
  MATCH (node:Moment {world: $world}) USING INDEX SEEK node:Moment(world, time_us) WHERE node.time_us < $horizon_us RETURN node
  UNION ALL
  MATCH (node:Event {world: $world}) USING INDEX SEEK node:Event(world, number)
  WHERE node.number IS NOT NULL AND node.time_us < $horizon_us RETURN node
  UNION ALL
  MATCH (node:Look {world: $world}) USING INDEX SEEK node:Look(world, until_us) WHERE node.until_us < $frames_before_us RETURN node
  UNION ALL
  MATCH (node:Action {world: $world}) USING INDEX SEEK node:Action(world, time_us)
  WHERE node.time_us < $horizon_us AND node.open IS NULL RETURN node
}
WITH node LIMIT $limit
WITH collect(node) AS doomed
FOREACH (node IN doomed | DETACH DELETE node)
RETURN size(doomed) AS dropped, COLLECT {
  MATCH (entity:Entity {world: $world}) USING INDEX SEEK entity:Entity(world, number)
  WHERE entity.number IS NOT NULL AND entity.status = 'lost' AND entity.seen_us < $frames_before_us
  RETURN entity.id LIMIT $limit
} AS long_lost
