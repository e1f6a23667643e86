// The largest $limit still boxes between $low and $high.
// include moment
WITH *, $low AS low, $high AS high, null AS labels, 0.0 AS reach
WITH *,
  // include box_of_bounds
  AS a
// include candidates
WITH other, b WHERE other.hold_us IS NULL AND b[HALF_U] + b[HALF_V] > 0
WITH other ORDER BY b[HALF_U] + b[HALF_V] DESC LIMIT $limit
RETURN collect(
  // include description
) AS entities
