// What is present with one of $labels, or null where that is more than $limit things. It stops reading there.
// include moment
WITH *, $labels AS labels
// include everything
WITH other LIMIT $limit + 1
WITH collect(other) AS found
RETURN CASE WHEN size(found) <= $limit THEN [other IN found | [other.box,
  // include description
]] END AS things
