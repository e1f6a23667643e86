// zone, labels -> other: what has its centre in the zone.
WITH *, [zone.x_low, zone.y_low, zone.z_low] AS low, [zone.x_high, zone.y_high, zone.z_high] AS high
WITH *, 0.0 AS reach,
  // include box_of_bounds
  AS a
// include candidates
WITH *, b AS box, 0.0 AS care
WHERE NOT zone.is_line AND 0 <=
  // include zone_depth
