// ground.distance(world :: STRING, a :: STRING, b :: STRING, at = null :: ANY) :: (distance :: FLOAT)
// The gap in metres between the surfaces of two entities: 0 where they touch or overlap.
// include moment
UNWIND [$a, $b] AS wanted_id
// include by_id
WITH collect(other.box) AS boxes WHERE size(boxes) = 2
WITH boxes[0] AS a, boxes[1] AS b
// include gap
RETURN gap AS distance
