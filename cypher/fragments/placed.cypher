// row ([centre, when it was last seen, properties, ...]) -> properties, with the geometry filled in; level, footprint.
// Only what is present is filed in the spatial index. An entity that is absent is filed apart, in case it comes back.
WITH *, row[0] AS centre, row[2].size AS extent, row[2].rotation AS q, row[2] AS stated, row[1] AS us
// include box
// include cell
WITH *, stated {
  .*, world: $world, box: box, position: point({x: centre[0], y: centre[1], z: centre[2]}),
  cell: CASE WHEN stated.status = 'present' THEN cell END,
  vacated_cell: CASE WHEN stated.status = 'absent' AND stated.from_us IS NOT NULL THEN cell END,
  last_seen:
    // include datetime
} AS properties
