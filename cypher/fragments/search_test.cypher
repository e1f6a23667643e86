// rule, subject, own_doubt, test -> results: [value, measured, required, detail, party] for each other thing that the test bears on.
// include probe if shapes
WITH *, test.labels AS labels, CASE WHEN test.seconds IS NOT NULL THEN head([thing IN [subject] | head([doubt IN [own_doubt] |
  // include speed if places_or_speeds
])]) END AS own_speed
WITH *, test.search_m + own_doubt[SLACK] + own_doubt[BULK] + coalesce(world.largest_uncertainty, 0.0) + test.usual_reach
  + test.top_speed * oldest_s
  + coalesce(test.seconds * (coalesce(own_speed[0] + own_speed[1], own_doubt[TOP_SPEED]) + 2 * test.top_speed), 0.0) AS least_reach
// To say how far the nearest one is, a search for one that must be near widens until it finds any.
UNWIND CASE WHEN a IS NULL THEN [] WHEN test.kind = 'within' THEN [least_reach, 4 * least_reach + 10, 1e9]
  ELSE [least_reach] END AS reach
CALL (world, now_us, movers, rule, subject, own_doubt, own_speed, test, a, looseness, labels, reach) {
  // include candidates
  WITH * WHERE (other.id <> subject.id OR test.kind = 'count') AND NOT other.label IN test.excluded
  // include gap
  WITH * WHERE gap <= reach
  WITH *, other AS thing, test AS selector
  WITH *, other AS party,
    // include doubt
    AS doubt
  WITH party, b, gap, doubt, own_doubt[SLACK] + doubt[SLACK] + looseness AS slack, own_doubt[BULK] + doubt[BULK] AS bulk,
    // include overlap if shapes
    AS overlap,
    reduce(least =
      // include by_label
    , result IN [check IN test.conditions |
      // include own_test
    ] | CASE WHEN result[VALUE] < least[VALUE] THEN result ELSE least END) AS selected,
    CASE WHEN test.seconds IS NOT NULL THEN
      // include speed if places_or_speeds
    END AS speed,
    any(key IN test.linked_by WHERE any(pair IN [[subject, party], [party, subject]] WHERE
      head([thing IN [pair[0]] | toStringOrNull(
        // include attribute
      )]) = pair[1].id)) AS linked
  WHERE selected[VALUE] > VIOLATED
  // include pair_test
  WITH *, CASE test.kind WHEN 'within' THEN value > VIOLATED ELSE value < PASSED END AS matters
  // include blocked if shapes
  WITH *, CASE test.kind
    WHEN 'within' THEN [value, selected[VALUE], PASSED - blocked]
    WHEN 'count' THEN [selected[VALUE]]
    ELSE [value, PASSED - selected[VALUE], blocked, CASE WHEN linked THEN PASSED ELSE VIOLATED END] END AS parts
  WHERE test.kind <> 'within' OR test.linked_by = [] OR linked
  WITH *, CASE WHEN test.kind = 'within' THEN CASE WHEN VIOLATED IN parts THEN VIOLATED WHEN UNKNOWN IN parts THEN UNKNOWN ELSE PASSED END
    ELSE CASE WHEN PASSED IN parts THEN PASSED WHEN UNKNOWN IN parts THEN UNKNOWN ELSE VIOLATED END END AS verdict
  WITH * WHERE verdict < PASSED OR test.kind IN ['within', 'count']
  WITH party, measured, [verdict, measured, required, CASE
    WHEN verdict <> UNKNOWN THEN CASE WHEN blocked = 1 THEN ', out of sight' ELSE '' END
    WHEN selected[VALUE] = UNKNOWN THEN selected[DETAIL]
    WHEN blocked = 0.5 THEN 'what is between them depends on positions that are uncertain'
    WHEN test.seconds IS NOT NULL AND (speed IS NULL OR own_speed IS NULL) THEN 'a speed was not observed'
    WHEN test.kind = 'below' AND subject.box[REACH_Z] = 0 THEN 'the height of ' + subject.id + ' is not known'
    ELSE coalesce(head([reason IN [pair IN [[party, doubt], [subject, own_doubt]] | head([thing IN [pair[0]] | head([doubt IN [pair[1]] |
      // include why_in_doubt
    ])])] WHERE reason IS NOT NULL]), subject.id + ' is tilted, so its footprint is only roughly known') END, party] AS result
  ORDER BY measured, party.id
  RETURN collect(result) AS found
}
WITH found WHERE found <> [] OR reach = 1e9 OR test.kind <> 'within'
WITH found LIMIT 1
WITH head(collect(found)) AS found
WITH found, [result IN found WHERE result[VALUE] = PASSED] AS passed, [result IN found WHERE result[VALUE] = UNKNOWN] AS unknown
RETURN CASE
  WHEN found IS NULL THEN [[UNKNOWN, null, test.limit, CASE test.side WHEN 'in front' THEN 'the front of ' ELSE 'the size of ' END
    + subject.id + ' is not known']]
  WHEN test.kind = 'within' THEN [head(passed + unknown + found + [[VIOLATED, null, test.limit, '']])]
  WHEN test.kind = 'below' THEN [head([result IN found WHERE result[VALUE] = VIOLATED] + unknown + [[PASSED]])]
  WHEN test.kind = 'count' THEN [head([spread IN [size(unknown)] | head([margin IN [CASE WHEN test.at_most
      THEN test.limit - size(passed) ELSE size(found) - test.limit END] | [
    // include graded
    , toFloat(CASE WHEN test.at_most THEN size(passed) ELSE size(found) END), test.limit, unknown[0][DETAIL]]])])]
  ELSE found
END AS results
