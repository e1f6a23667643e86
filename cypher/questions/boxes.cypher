// The box of each of $poses: [centre, size, rotation].
UNWIND $poses AS pose
WITH pose[0] AS centre, pose[1] AS extent, pose[2] AS q
// include box
RETURN collect(box) AS boxes
