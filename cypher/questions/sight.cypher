// For each of $views ([eye, points on a thing, ids that hide nothing]): the share of the points that can be seen.
// include moment
UNWIND range(0, size($views) - 1) AS number
WITH *, $views[number][0] AS eye, $views[number][2] AS unhiding
UNWIND $views[number][1] AS target
WITH *, eye AS low, target AS high
WITH *, 0.0 AS reach, null AS labels,
  // include box_of_bounds
  AS a
CALL (*) {
  // include candidates
  WITH * WHERE NOT other.id IN unhiding AND
    // include blocks_sight
  RETURN count(other) AS hiding
}
RETURN number, avg(CASE hiding WHEN 0 THEN 1.0 ELSE 0.0 END) AS seen ORDER BY number
