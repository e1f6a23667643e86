// Those of $ids that nothing hid from $eye: the way was clear to their centre and to four points across their top.
// include moment
UNWIND $ids AS wanted_id
CALL (*) {
  // include by_id
  RETURN other.box AS seen
}
WITH *, $eye AS eye, $eye AS low, seen[X..Z + 1] AS high
WITH *, [high] + [side IN [[1, 0], [-1, 0], [0, 1], [0, -1]] |
    [seen[X] + 0.5 * side[0] * seen[REACH_X], seen[Y] + 0.5 * side[1] * seen[REACH_Y], seen[Z] + 0.5 * seen[REACH_Z]]] AS targets,
  seen[REACH_X] + seen[REACH_Y] + seen[REACH_Z] AS reach, null AS labels,
  // include box_of_bounds
  AS a
CALL (*) {
  // include candidates
  WITH * WHERE other.id <> wanted_id AND any(target IN targets WHERE
    // include blocks_sight
  )
  RETURN count(other) AS hiding
}
WITH wanted_id WHERE hiding = 0
RETURN wanted_id AS id
