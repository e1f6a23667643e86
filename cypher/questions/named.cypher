// Those of $ids that are present.
// include moment
UNWIND $ids AS wanted_id
// include by_id
RETURN collect([other.box,
  // include description
]) AS things
