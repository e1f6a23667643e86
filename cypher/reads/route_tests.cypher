// For each test of a route: its subjects, and its targets with whether they are selected for sure (1) or perhaps (0.5).
// include moment
// include rules
UNWIND rule.clauses AS tests
UNWIND [test IN tests WHERE test.kind IN ['walk', 'width']] AS test
CALL (now_us, movers, rule) {
  // include all_subjects
  WITH other WHERE other.hold_us IS NULL
  RETURN collect(other.id) AS subjects
}
CALL (now_us, movers, rule, test) {
  WITH test.labels AS labels
  // include everything
  WITH other AS thing WHERE other.hold_us IS NULL AND NOT other.label IN test.excluded
  WITH thing, test AS selector,
    // include doubt
    AS doubt
  RETURN collect([thing.id, reduce(least = PASSED, result IN [
    // include by_label
  ] + [check IN test.conditions |
    // include own_test
  ] | CASE WHEN result[VALUE] < least THEN result[VALUE] ELSE least END)]) AS targets
}
RETURN test.number AS number, test.kind AS kind, test.limit AS limit, [zone IN test.zones | zone.geometry] AS along, subjects, targets
