// ground.nearest(world :: STRING, id :: STRING, k :: INTEGER, at = null :: ANY, label = null :: STRING) :: (id :: STRING, label :: STRING, distance :: FLOAT)
// The `k` entities whose surfaces are nearest to this one's, nearest first.
// include moment
// include anchor
// include labels
WITH * WHERE $k > 0
UNWIND [1.0, 4.0, 16.0, 64.0, 256.0, 4096.0, 1e9] AS reach
CALL (*) {
  // include candidates
  // include gap
  WITH other, gap WHERE gap <= reach AND other.id <> $id
  WITH other.id AS id, other.label AS label, gap ORDER BY gap, id
  RETURN collect({id: id, label: label, distance: gap}) AS found
}
// Rows are drawn one at a time, so the search stops widening at the first reach that holds enough.
WITH found WHERE size(found) >= $k OR reach = 1e9
WITH found LIMIT 1
UNWIND found[..CASE WHEN $k < size(found) THEN $k ELSE size(found) END] AS row
RETURN row.id AS id, row.label AS label, row.distance AS distance
