// rule, subject, oldest_s -> finding: each way in which the subject breaks the rule, or may.
// Any-of is the greatest value and all-of the least, taken for each pair.
WITH *, subject AS thing
WITH world, now_us, movers, layout_us, oldest_s, rule, subject,
  // include doubt
  AS own_doubt
UNWIND rule.clauses AS tests
// The tests of the subject alone come first, as they are cheap, and one that passes settles the clause.
WITH *, head([thing IN [subject] | head([doubt IN [own_doubt] | [check IN tests WHERE check.search_m IS NULL | [check, [CASE
  WHEN check.kind IN ['walk', 'width'] THEN
    // include test_route if places_or_speeds
  ELSE
    // include own_test
END]]]])]) AS own_results
WHERE none(pair IN own_results WHERE pair[1][0][VALUE] = PASSED)
CALL (world, now_us, movers, oldest_s, rule, subject, own_doubt, tests) {
  UNWIND [test IN tests WHERE test.search_m IS NOT NULL] AS test
  CALL (world, now_us, movers, oldest_s, rule, subject, own_doubt, test) {
    // include search_test
  }
  RETURN collect([test, results]) AS searched_results
}
WITH now_us, rule, subject, own_results + searched_results AS tested
WITH *, head([pair IN tested WHERE pair[0].leads]) AS lead, [pair IN tested WHERE NOT pair[0].leads | pair[1][0]] AS others
WHERE none(each IN others WHERE each[VALUE] = PASSED)
UNWIND lead[1] AS result
WITH *, lead[0] AS test, head([each IN [result] + others + [selector IN [rule] | head([thing IN [subject] |
  // include by_label
])] WHERE each[VALUE] = UNKNOWN]) AS undecided
WHERE result[VALUE] < PASSED
WITH *, CASE WHEN test.pairwise THEN result[4] END AS party,
  CASE WHEN undecided IS NOT NULL THEN test.claim WHEN result[MEASURED] IS NULL THEN test.breach_unmeasured ELSE test.breach END AS parts
WITH *,
  // include sentence
  AS words,
  CASE WHEN subject.hold_us IS NULL OR party.hold_us < subject.hold_us THEN party.hold_us ELSE subject.hold_us END AS hold_us
WITH {
  rule: rule.name, version: rule.version, gap_us: rule.gap_us, after_us: rule.after_us, since_us: rule.since_us,
  subject: subject.id, other: party.id, violated: undecided IS NULL,
  measured: result[MEASURED], badness: test.worse * coalesce(result[MEASURED] - result[REQUIRED], 0.0),
  explanation: CASE WHEN undecided IS NULL THEN words + '.' ELSE 'Cannot tell whether ' + words + ': ' + undecided[DETAIL] + '.' END,
  position: subject.box[X..Z + 1],
  // Where either could be the subject, the pair is one finding, whichever way round it is found.
  pair: CASE WHEN party IS NULL THEN [subject.id]
    WHEN party.id < subject.id AND (rule.labels IS NULL OR party.label IN rule.labels) THEN [party.id, subject.id]
    ELSE [subject.id, party.id] END,
  moving: subject.hold_us IS NOT NULL OR party.hold_us IS NOT NULL,
  fresh: now_us IN [subject.seen_us, party.seen_us], hold_us: hold_us,
  // A source that reports less often than the rule's gap would otherwise end an incident between any two sightings.
  follows_us: CASE WHEN undecided IS NULL AND hold_us > rule.gap_us THEN head([parties IN [[subject, party]] |
    // include sighted_before
  ]) END
} AS finding
