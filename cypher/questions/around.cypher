// What may be within $reach of any of $boxes, or null where that is more than $limit things.
// include moment
UNWIND $boxes AS a
WITH *, $reach AS reach, $labels AS labels
// include candidates
WITH DISTINCT other LIMIT $limit + 1
WITH collect(other) AS found
RETURN CASE WHEN size(found) <= $limit THEN [other IN found | [other.box,
  // include description
]] END AS things
