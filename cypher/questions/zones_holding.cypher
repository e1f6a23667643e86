// For each of $boxes, the names of the zones that hold its centre.
WITH 0.0 AS care, COLLECT {
  // include zones
    AND NOT zone.is_line
  RETURN zone ORDER BY zone.name
} AS areas
RETURN [box IN $boxes | [zone IN areas WHERE 0 <=
  // include zone_depth
| zone.name]] AS zones
