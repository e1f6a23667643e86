// test, subject, party, gap, slack, bulk, speeds, overlap -> value, measured, required: the geometry of one pair.
// Separation that grows with speed adds the way that both cover in `seconds`: [least, as measured, most].
WITH *, CASE WHEN test.seconds IS NULL THEN [0.0, 0.0, 0.0] ELSE [sign IN [-1, 0, 1] | test.seconds * reduce(total = 0.0,
  each IN [[own_speed, own_doubt], [speed, doubt]] | total + CASE
    WHEN each[0] IS NULL THEN CASE sign WHEN 1 THEN each[1][TOP_SPEED] ELSE 0.0 END
    WHEN each[0][0] + sign * each[0][1] > 0 THEN each[0][0] + sign * each[0][1] ELSE 0.0 END)] END AS growth
WITH *, test.limit + growth[1] AS required, CASE test.kind
  WHEN 'below' THEN b[Z] - b[REACH_Z] - subject.box[Z] - subject.box[REACH_Z]
  WHEN 'clear' THEN CASE WHEN test.side = 'in front' THEN (overlap[1] + TOUCHING_M + abs(overlap[1] + TOUCHING_M)) / 2 END
  ELSE gap END AS measured,
  coalesce(subject.uncertainty, 0.0) + coalesce(party.uncertainty, 0.0) AS stated_slack
WITH *, CASE test.kind
  WHEN 'keep' THEN [gap + slack - test.limit - growth[0], 2 * slack + bulk + growth[2] - growth[0]]
  WHEN 'within' THEN [test.limit - gap + slack + bulk, 2 * slack + bulk]
  WHEN 'below' THEN CASE WHEN gap > test.search_m THEN [0.0, 0.0] ELSE
    [measured + stated_slack - test.limit, CASE WHEN subject.box[REACH_Z] = 0 THEN TALL_M ELSE 2 * stated_slack END] END
  WHEN 'clear' THEN CASE WHEN gap > slack + bulk THEN [0.0, 0.0]
    WHEN gap = 0 AND (slack = 0 OR overlap[0] > slack) THEN [-1.0, 0.0] ELSE [0.0, 1.0] END
  ELSE [0.0, 0.0] END AS room
WITH *, head([margin IN [room[0]] | head([spread IN [room[1]] |
  // include graded
])]) AS value
