// ground.count(world :: STRING, at = null :: ANY, label = null :: STRING) :: (label :: STRING, count :: INTEGER)
// How many entities are present, by stored label.
// include moment
// include labels
// include tallies
RETURN label, count ORDER BY label
