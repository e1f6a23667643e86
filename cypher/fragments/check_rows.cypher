// -> rule, outcome, entities, measured, explanation: the findings, and an unknown for each rule that a silence affects.
// include moment
CALL (world, now_us, movers) {
  // include findings
  RETURN finding.rule AS rule, CASE WHEN finding.violated THEN 'violated' ELSE 'unknown' END AS outcome,
    [id IN [finding.subject, finding.other] WHERE id IS NOT NULL] AS entities, finding.measured AS measured,
    finding.explanation AS explanation
  UNION ALL
  CALL (world, now_us, movers) {
    // include silences
    RETURN silence
    UNION ALL
    WITH world WHERE coalesce(world.unfinished_loads, []) <> [] OR world.outcomes_stale
    RETURN {ids: [], reason: 'a load or an undo is under way or was cut short, so run it again if it has stopped'} AS silence
  }
  MATCH (affected:Rule {world: $world})
  USING INDEX SEEK affected:Rule(world, name)
  WHERE affected.name IS NOT NULL AND affected.in_force AND (silence.labels IS NULL OR affected.involved IS NULL
    OR any(label IN silence.labels WHERE label IN affected.involved))
  RETURN affected.name AS rule, 'unknown' AS outcome, silence.ids AS entities, null AS measured,
    'Cannot tell whether ' + affected.name + ' is kept: ' + silence.reason + '.' AS explanation
  UNION ALL
  // A rule about forklifts is not kept just because the cameras were never asked to find any.
  WITH world WHERE world.unsought_movers <> []
  MATCH (blind:Rule {world: $world})
  USING INDEX SEEK blind:Rule(world, name)
  WHERE blind.name IS NOT NULL AND blind.in_force
  WITH blind, head([selector IN [(blind)-[:ALL_OF|ANY_OF|WHERE*2..3]->(test) | test] + blind
    WHERE selector.labels = selector.vague AND all(term IN selector.terms WHERE term IN world.unsought_movers) | selector.terms[0]]) AS unsought
  WHERE unsought IS NOT NULL
  RETURN blind.name AS rule, 'unknown' AS outcome, [] AS entities, null AS measured,
    'Cannot tell whether ' + blind.name + ' is kept: no camera has looked for "' + unsought + '".' AS explanation
}
WITH rule, outcome, entities, measured, explanation ORDER BY outcome DESC, rule, entities
