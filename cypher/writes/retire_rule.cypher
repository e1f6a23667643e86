// Its incidents stay, closed, under the version that they broke. What never became an incident goes.
MATCH (rule:Rule {world: $world, name: $name})
USING INDEX SEEK rule:Rule(world, name)
WHERE rule.in_force
SET rule.in_force = false
WITH rule, [(rule)-[:ALL_OF]->(:Clause)-[:ANY_OF]->(test) | test.number] AS tests
FOREACH (part IN [(rule)-[:ALL_OF|ANY_OF|WHERE*1..3]->(part) | part] | DETACH DELETE part)
WITH rule, tests
CALL (tests) {
  MATCH (measure:Measure {world: $world}) USING INDEX SEEK measure:Measure(world, id)
  WHERE measure.id IS NOT NULL AND measure.test IN tests
  DELETE measure
}
CALL () {
  MATCH (old:Outcome {world: $world, rule: $name}) USING INDEX SEEK old:Outcome(world, rule)
  DELETE old
}
CALL (rule) {
  MATCH (episode:Episode)-[:BREAKS]->(rule)
  WITH episode, CASE WHEN episode.last_us < FOREVER_US THEN episode.last_us ELSE $latest_us END AS us
  SET episode.open = false, episode.last_us = us, episode.matters_until_us = null, episode.due_us = null,
    episode.standing_rule = null, episode.samples = null, episode.end =
    // include datetime
  WITH episode WHERE NOT episode:Incident
  DETACH DELETE episode
}
RETURN rule.version AS version
