// Turns the words in the rules into this world's stored labels and zones, so that evaluating needs no look-up.
// A selector's labels include the `vague` ones, which leave it open whether a thing is selected.
// $open_words gives, for a label, the rules' words that it leaves open.
WITH COLLECT {
  MATCH (label:Label {world: $world}) USING INDEX SEEK label:Label(world, name) WHERE label.name IS NOT NULL
  RETURN label {.*, may_be: coalesce($open_words[label.name], [])}
} AS known, COLLECT {
  // include zones
  RETURN zone
} AS zones
MATCH (rule:Rule {world: $world})
USING INDEX SEEK rule:Rule(world, name)
WHERE rule.name IS NOT NULL AND rule.in_force
WITH known, zones, rule, [(rule)-[:ALL_OF|ANY_OF|WHERE*2..3]->(test) | test] AS tests
FOREACH (selector IN [each IN tests + rule WHERE each.except_terms IS NOT NULL] |
  FOREACH (named IN [[label IN known WHERE selector.terms IS NULL
      OR any(term IN selector.terms WHERE term IN label.terms OR term IN label.may_be)]] |
    FOREACH (doubts IN [[doubt IN [label IN named | [label.name, CASE
        WHEN none(term IN selector.terms WHERE term IN label.terms) THEN head([term IN selector.terms WHERE term IN label.may_be])
        // Where taking a thing in would keep the rule, so might be falsely safe, it must surely be no exception.
        WHEN selector.kind IN ['within', 'walk', 'width'] OR (selector.kind = 'count' AND NOT selector.at_most)
          THEN head([term IN selector.except_terms WHERE term IN label.may_be]) END]] WHERE doubt[1] IS NOT NULL]] |
      SET selector.vague = [doubt IN doubts | doubt[0]], selector.vague_words = [doubt IN doubts | doubt[1]])
    SET selector.labels = CASE WHEN selector.terms IS NOT NULL THEN [label IN named | label.name] END,
      selector.excluded = [label IN named WHERE any(term IN selector.except_terms WHERE term IN label.terms) | label.name],
      selector.moves = any(label IN named WHERE label.top_speed > 0),
      selector.top_speed = reduce(most = CARRIED_SPEED * toInteger(any(label IN named WHERE label.top_speed = 0)), label IN named |
        CASE WHEN label.top_speed > most THEN label.top_speed ELSE most END),
      selector.usual_reach = reduce(most = 0.0, label IN named |
        CASE WHEN label.usual_reach > most THEN label.usual_reach ELSE most END)))
FOREACH (test IN [test IN tests WHERE test.barrier_terms IS NOT NULL] |
  SET test.barrier_labels = [label IN known WHERE any(term IN test.barrier_terms WHERE term IN label.terms) | label.name])
FOREACH (test IN [test IN tests WHERE test.zone IS NOT NULL] |
  FOREACH (about IN [(test)-[about:ABOUT]->() | about] | DELETE about)
  FOREACH (zone IN [zone IN zones WHERE test.zone IN zone.terms AND NOT zone.is_line] | CREATE (test)-[:ABOUT]->(zone)))
WITH known, rule, [each IN tests + rule WHERE each.except_terms IS NOT NULL] AS selectors,
  [test IN tests WHERE test.kind IN ['within', 'count', 'below']] AS quantified
WITH rule, quantified, any(each IN selectors WHERE each.terms IS NULL) AS about_anything,
  [label IN known WHERE any(each IN selectors WHERE each.terms IS NULL OR label.name IN each.labels)] AS involved
WITH *, [label IN involved WHERE label.top_speed > 0 OR label.usual_reach > 0] AS traits
SET rule.involved = CASE WHEN NOT about_anything THEN [label IN involved | label.name] END,
  rule.trait_labels = [label IN traits | label.name], rule.top_speeds = [label IN traits | label.top_speed],
  rule.usual_reaches = [label IN traits | label.usual_reach],
  rule.watches_movers = any(test IN quantified WHERE test.moves),
  rule.watched = [label IN involved WHERE any(test IN quantified WHERE test.terms IS NULL OR label.name IN test.labels) | label.name]
