// ground.count(world :: STRING, at = null :: ANY) :: (label :: STRING, count :: INTEGER)
// How many entities are present, by stored label.
MATCH (other:Entity {world: $world})
RETURN other.label AS label, count(*) AS count ORDER BY label
