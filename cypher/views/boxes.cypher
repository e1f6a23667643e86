// What reaches into the bounds from $low to $high, or null where that is more than $limit things.
// include moment
WITH *, $low AS low, $high AS high, null AS labels, 0.0 AS reach
WITH *,
  // include box_of_bounds
  AS a
// include candidates
WITH other, b LIMIT $limit + 1
WITH collect([other, b]) AS found
RETURN CASE WHEN size(found) <= $limit THEN
  [each IN found | [each[0].id, each[0].label] + each[1][X..Z + 1] + each[0].size + each[0].rotation] END AS boxes
