// ground.count(world :: STRING, at = null :: ANY, label = null :: STRING) :: (label :: STRING, count :: INTEGER)
// How many entities are present, by stored label.
// include moment
// include labels
// include everything
RETURN other.label AS label, count(*) AS count ORDER BY label
