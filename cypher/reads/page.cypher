// include moment
// include labels
// include page
WITH other ORDER BY other.id LIMIT $limit
RETURN collect(
  // include description
) AS entities
