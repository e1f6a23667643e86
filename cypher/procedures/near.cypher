// ground.near(world :: STRING, id :: STRING, radius :: FLOAT, at = null :: ANY, label = null :: STRING) :: (id :: STRING, label :: STRING, distance :: FLOAT)
// Entities whose surface is within `radius` metres of this one's, nearest first.
// include moment
// include anchor
// include labels
WITH *, $radius AS reach WHERE reach >= 0
// include candidates
// include gap
WITH other, gap WHERE gap <= reach + ROUNDING_M AND other.id <> $id
RETURN other.id AS id, other.label AS label, gap AS distance ORDER BY distance, id
