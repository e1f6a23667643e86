// Up to $size nodes with one label, from the key $start on. A row is a key, a node with its parts, and their edges.
CALL () {
  WITH $label AS label WHERE label = 'World'
  MATCH (node:World {name: $world})
  RETURN node, node.name AS key
  UNION ALL
  WITH $label AS label WHERE label = 'Session'
  MATCH (node:Session {world: $world}) USING INDEX SEEK node:Session(world, number)
  WHERE node.number >= $start
  RETURN node, node.number AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Label'
  MATCH (node:Label {world: $world}) USING INDEX SEEK node:Label(world, name)
  WHERE node.name >= $start
  RETURN node, node.name AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Alias'
  MATCH (node:Alias {world: $world}) USING INDEX SEEK node:Alias(world, id)
  WHERE node.id >= $start
  RETURN node, node.id AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Zone'
  MATCH (node:Zone {world: $world}) USING INDEX SEEK node:Zone(world, name)
  WHERE node.name >= $start
  RETURN node, node.name AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Rule'
  MATCH (node:Rule {world: $world}) USING INDEX SEEK node:Rule(world, name)
  WHERE node.name >= $start
  RETURN node, node.name AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Entity'
  MATCH (node:Entity {world: $world}) USING INDEX SEEK node:Entity(world, id)
  WHERE node.id >= $start
  RETURN node, node.id AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'State'
  MATCH (node:State {world: $world}) USING INDEX SEEK node:State(world, id, until_us)
  WHERE node.id >= $start AND node.until_us IS NOT NULL
  RETURN node, node.id AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Frame'
  MATCH (node:Frame {world: $world}) USING INDEX SEEK node:Frame(world, time_us)
  WHERE node.time_us >= $start
  RETURN node, node.time_us AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Moment'
  MATCH (node:Moment {world: $world}) USING INDEX SEEK node:Moment(world, time_us)
  WHERE node.time_us >= $start
  RETURN node, node.time_us AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Look'
  MATCH (node:Look {world: $world}) USING INDEX SEEK node:Look(world, until_us)
  WHERE node.until_us >= $start
  RETURN node, node.until_us AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Action'
  MATCH (node:Action {world: $world}) USING INDEX SEEK node:Action(world, time_us)
  WHERE node.time_us >= $start
  RETURN node, node.time_us AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Correction'
  MATCH (node:Correction {world: $world}) USING INDEX SEEK node:Correction(world, number)
  WHERE node.number >= $start
  RETURN node, node.number AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Measure'
  MATCH (node:Measure {world: $world}) USING INDEX SEEK node:Measure(world, id)
  WHERE node.id >= $start
  RETURN node, node.id AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Outcome'
  MATCH (node:Outcome {world: $world}) USING INDEX SEEK node:Outcome(world, subject)
  WHERE node.subject >= $start
  RETURN node, node.subject AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Episode'
  MATCH (node:Episode {world: $world}) USING INDEX SEEK node:Episode(world, number)
  WHERE node.number >= $start
  RETURN node, node.number AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Event'
  MATCH (node:Event {world: $world}) USING INDEX SEEK node:Event(world, number)
  WHERE node.number >= $start
  RETURN node, node.number AS key ORDER BY node.world, key LIMIT $size
  UNION ALL
  WITH $label AS label WHERE label = 'Answer'
  MATCH (node:Answer {world: $world}) USING INDEX SEEK node:Answer(world, id)
  WHERE node.id >= $start
  RETURN node, node.id AS key ORDER BY node.world, key LIMIT $size
}
WITH key, [node] + [(part:Track)-[:OF]->(node) | part] + [(node)-[:SPEAKS|TELLS|TOOK]->(part) | part]
  + CASE WHEN node:Rule THEN [(node)-[:ALL_OF|ANY_OF|WHERE*1..3]->(part) | part] ELSE [] END AS nodes
RETURN collect([
  key,
  [each IN nodes | [id(each), head([label IN $labels WHERE label IN labels(each)]), properties(each)]],
  reduce(edges = [], each IN nodes | edges
    + [(each)-[edge]->(other) WHERE type(edge) IN $read_at_start | [id(each), type(edge), id(other), properties(edge)]]
    + [(other)-[edge]->(each) WHERE type(edge) IN $read_at_end | [id(other), type(edge), id(each), properties(edge)]])
]) AS rows
