// include moment
// include labels
// include zones
  AND $zone IN zone.terms
// include zone_members
RETURN DISTINCT other.id AS id, other.label AS label ORDER BY id
