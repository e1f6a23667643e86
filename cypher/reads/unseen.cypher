// Still things that were present at the end of a look, within its $bounds (null for all), and not seen during it.
// include moment
CALL (*) {
  WITH * WHERE $bounds IS NULL
  WITH *, null AS labels
  // include everything
  RETURN other
  UNION ALL
  WITH * WHERE $bounds IS NOT NULL
  WITH *, $bounds[0] AS low, $bounds[1] AS high
  WITH *, 0.0 AS reach, null AS labels,
    // include box_of_bounds
    AS a
  // include candidates
  RETURN other
}
WITH other WHERE other.hold_us IS NULL AND NOT $from_us <= other.seen_us <= now_us
RETURN other.id AS id, other.label AS label, [other.box[X..Z + 1], other.size, other.rotation] AS pose
