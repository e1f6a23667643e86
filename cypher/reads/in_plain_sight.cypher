// Those of $ids that nothing hid from $eye: the way was clear to their centre and to four points across their top.
// include moment
WITH *, COLLECT {
  MATCH (known:Label {world: $world}) USING INDEX SEEK known:Label(world, name)
  WHERE known.name IS NOT NULL AND known.usual_reach + known.top_speed > 0
  RETURN [known.name, CASE WHEN known.usual_reach > $body_reach THEN known.usual_reach ELSE $body_reach END] AS body
  ORDER BY body[1] DESC
} AS bodies
UNWIND $ids AS wanted_id
CALL (*) {
  // include by_id
  RETURN other.box AS seen
}
WITH *, $eye AS eye, $eye AS low, seen[X..Z + 1] AS high
WITH *, [high] + [side IN [[1, 0], [-1, 0], [0, 1], [0, -1]] |
    [seen[X] + 0.5 * side[0] * seen[REACH_X], seen[Y] + 0.5 * side[1] * seen[REACH_Y], seen[Z] + 0.5 * seen[REACH_Z]]] AS targets,
  seen[REACH_X] + seen[REACH_Y] + seen[REACH_Z] + $body_height + coalesce(bodies[0][1], 0.0) AS reach, null AS labels,
  // include box_of_bounds
  AS a
CALL (*) {
  // include candidates
  // A person or a vehicle that is given as a point still has a body, which may lie any way round that point.
  WITH wanted_id, eye, targets, other, coalesce(head([body IN bodies
    WHERE body[0] = other.label AND b[HALF_U] + b[HALF_V] + b[HALF_W] = 0 |
    b[X..Z + 1] + [body[1], body[1], $body_height, body[1], body[1], $body_height, 1.0, 0.0]]), b) AS b
  WHERE other.id <> wanted_id AND any(target IN targets WHERE
    // include blocks_sight
  )
  RETURN count(other) AS hiding
}
WITH wanted_id WHERE hiding = 0
RETURN wanted_id AS id
