// include moment
WITH *, $labels AS labels
// include everything
RETURN count(other) AS count
