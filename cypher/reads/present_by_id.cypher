// include moment
UNWIND $ids AS wanted_id
// include by_id
RETURN collect(
  // include description
) AS entities
