// For each of $scope.steps, checks what a change can have affected: all that is on the move, the still things in step.changed
// (null for everything), and the subjects near any of those. A rule that asks about a whole set of things is checked for all its
// subjects ("wide"). Where step.suspects lists entity numbers for a rule, no other moving thing can be party to a violation of it.
MATCH (stored_world:World {name: $world})
USING INDEX SEEK stored_world:World(name)
CALL () {
  // include rules
  RETURN collect(rule) AS rules
}
// include world_for_searching
UNWIND $scope.steps AS step
WITH world, rules, step, coalesce(step.at_us, world.clock_us) AS now_us, step.changed AS changed, step.wanted AS wanted
// include held_movers
// include rule_context
CALL (now_us, movers, changed) {
  UNWIND changed AS wanted_id
  // include by_id
  WITH other WHERE other.hold_us IS NULL
  RETURN collect([other.label, [other]]) AS shifted
}
WITH *, [rule IN rules | [rule, changed IS NULL OR rule.watches_movers OR (rule.watches_layout AND step.layout_changed)
  OR any(group IN moving WHERE group[0] IN rule.watched)]] AS scoped
CALL (world, now_us, movers, layout_us, oldest_s, moving, shifted, changed, scoped, step) {
  UNWIND scoped AS scope
  WITH scope[0] AS rule, scope[1] AS wide, step.suspects[scope[0].name] AS suspects
  WITH rule, wide, shifted + CASE WHEN suspects IS NULL THEN moving
    ELSE [group IN moving | [group[0], [thing IN group[1] WHERE thing.number IN suspects]]] END AS stirred
  // Where only nearness can break the rule, looking around the other parties finds the few subjects that need checking.
  WITH *, [tests IN rule.clauses | head([test IN tests WHERE test.pairwise])] AS leads
  WITH *, all(lead IN leads WHERE lead.kind = 'keep' AND lead.seconds IS NULL AND NOT lead.on_floor_plan AND lead.labels IS NOT NULL
    AND CASE WHEN wide THEN head([counts IN [[labels IN [lead.labels, coalesce(rule.labels, [])] |
        // include how_many
      ]] | counts[0] < SEARCHES_PER_CHECK * counts[1]])
    ELSE all(labels IN [lead.labels] WHERE
      // include only_movers
    ) END) AS is_quicker
  WITH rule, wide, stirred, leads, coalesce(is_quicker, false) AS from_others
  CALL (world, now_us, movers, oldest_s, stirred, changed, rule, wide, leads, from_others) {
    WITH wide WHERE wide AND NOT from_others
    // include all_subjects
    RETURN other AS subject
    UNION ALL
    UNWIND [group IN CASE WHEN wide OR from_others THEN [] ELSE stirred END
      WHERE (rule.labels IS NULL OR group[0] IN rule.labels) AND NOT group[0] IN rule.excluded] AS group
    UNWIND group[1] AS subject
    RETURN subject
    UNION ALL
    UNWIND [test IN leads WHERE test IS NOT NULL AND (from_others OR NOT wide)] AS test
    CALL (now_us, movers, stirred, wide, test) {
      UNWIND [group IN stirred WHERE NOT wide AND (test.labels IS NULL OR group[0] IN test.labels)] AS group
      UNWIND group[1] AS thing
      RETURN thing
      UNION ALL
      WITH test.labels AS labels WHERE wide
      // include everything
      RETURN other AS thing
    }
    WITH test, thing.id AS near_id, thing.box AS box,
      // include doubt
      AS doubt
    WITH near_id, rule.labels AS labels, box[..REACH_Z] + CASE WHEN test.on_floor_plan OR test.side IS NOT NULL THEN TALL_M ELSE box[REACH_Z] END AS a,
      test.reach_m + doubt[SLACK] + doubt[BULK] + coalesce(world.largest_uncertainty, 0.0) + reduce(most = 0.0, each IN rule.usual_reaches |
        CASE WHEN each > most THEN each ELSE most END)
      + CASE WHEN from_others THEN rule.top_speed * oldest_s ELSE 0.0 END
      +
      // include reach_of_front
      + coalesce(test.seconds, 0.0) * reduce(total = 0.0, each IN rule.top_speeds | total + 2 * each) AS reach
    // include candidates
    WITH other WHERE other.id <> near_id AND NOT other.label IN rule.excluded
      AND (from_others OR (other.hold_us IS NULL AND NOT other.id IN changed))
    WITH DISTINCT other
    RETURN other AS subject
  }
  CALL (world, now_us, movers, layout_us, oldest_s, rule, subject) {
    // include evaluate
    RETURN finding
  }
  WITH finding WHERE wide OR finding.moving OR finding.subject IN changed OR finding.other IN changed
  // include worst_findings
  RETURN collect(CASE WHEN finding.violated OR NOT $scope.only_violations THEN finding END) AS findings
}
RETURN findings, [scope IN scoped WHERE scope[1] | scope[0].name] AS wide
