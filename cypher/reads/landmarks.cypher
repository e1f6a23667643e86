// include moment
WITH *, $bounds[0..2] + [-EDGE_OF_GRID_M] AS low, $bounds[2..4] + [EDGE_OF_GRID_M] AS high
WITH *, $reach AS reach, null AS labels,
  // include box_of_bounds
  AS a
// include candidates
RETURN collect([other.id, coalesce(other.seen_label, other.label), b[X..Z + 1], other.size]) AS landmarks
