// subject, party, slack, test -> blocked: whether a barrier is between them, or their view of each other is cut (0, 0.5 or 1).
// Where positions are in doubt, the line is also tried that far to either side, and must agree.
CALL (world, now_us, movers, subject, party, slack, test, matters) {
  WITH subject.box AS near, party.box AS far WHERE matters AND (test.in_sight OR test.barrier_height IS NOT NULL)
  WITH *, sqrt((far[X] - near[X]) ^ 2 + (far[Y] - near[Y]) ^ 2) + 1e-12 AS apart
  UNWIND CASE WHEN slack > 0 THEN [-slack, 0.0, slack] ELSE [0.0] END AS aside
  WITH *, [(far[Y] - near[Y]) / apart * aside, (near[X] - far[X]) / apart * aside] AS shift
  // A barrier must cut the line both near the floor and at its required height.
  UNWIND CASE WHEN test.in_sight THEN [[box IN [near, far] |
      CASE WHEN box[REACH_Z] = 0 AND box[Z] < EYE_HEIGHT_M THEN EYE_HEIGHT_M ELSE box[Z] + 0.8 * box[REACH_Z] END]]
    ELSE [[0.2, 0.2], [test.barrier_height - 0.0001, test.barrier_height - 0.0001]] END AS heights
  WITH aside, [near[X] + shift[0], near[Y] + shift[1], heights[0]] AS eye, [far[X] + shift[0], far[Y] + shift[1], heights[1]] AS target
  CALL (world, now_us, movers, subject, party, test, eye, target) {
    WITH eye AS low, target AS high
    WITH *, 0.0 AS reach, test.barrier_labels AS labels,
      // include box_of_bounds
      AS a
    // include candidates
    WITH * WHERE other.hold_us IS NULL AND NOT other.id IN [subject.id, party.id] AND
      // include blocks_sight
    RETURN count(*) > 0 AS cut
  }
  WITH aside, min(toInteger(cut)) AS cut
  RETURN CASE WHEN min(cut) = 1 THEN 1.0 WHEN max(cut) = 1 THEN 0.5 ELSE 0.0 END AS blocked
}
