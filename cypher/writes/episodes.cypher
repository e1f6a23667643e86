// An episode is a run of violations. It is also an Incident once it has lasted as long as its rule asks.
CALL () {
  UNWIND $deleted AS number
  MATCH (episode:Episode {world: $world, number: number}) USING INDEX SEEK episode:Episode(world, number)
  OPTIONAL MATCH (heir:Episode {world: $world, number: $heirs[toString(number)]}) USING INDEX SEEK heir:Episode(world, number)
  SET heir.note = coalesce(heir.note, episode.note), heir.acknowledged = coalesce(heir.acknowledged, episode.acknowledged)
  DETACH DELETE episode
}
UNWIND $episodes AS stated
MERGE (episode:Episode {world: $world, number: stated.number})
SET episode += stated.properties,
  episode.start = head([us IN [stated.properties.start_us] |
    // include datetime
  ]),
  episode.end = head([us IN [CASE WHEN NOT stated.properties.open THEN stated.properties.last_us END] |
    // include datetime
  ])
FOREACH (_ IN CASE WHEN stated.is_incident THEN [1] END | SET episode:Incident)
FOREACH (_ IN CASE WHEN NOT stated.is_incident THEN [1] END | REMOVE episode:Incident)
WITH episode, stated.properties AS stored WHERE stated.is_new
MATCH (rule:Rule {world: $world, name: stored.rule}) USING INDEX SEEK rule:Rule(world, name)
WHERE rule.version = stored.version
CREATE (episode)-[:BREAKS]->(rule)
WITH episode, stored
UNWIND stored.pair AS id
MATCH (entity:Entity {world: $world, id: id}) USING INDEX SEEK entity:Entity(world, id)
CREATE (episode)-[:INVOLVES]->(entity)
