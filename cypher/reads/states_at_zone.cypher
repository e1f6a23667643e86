// The states in a period of each still thing that stood within $care of a zone's bounds in it. What is absent has no place.
MATCH (zone:Zone {world: $world, name: $zone}) USING INDEX SEEK zone:Zone(world, name)
// include labels
CALL (zone, labels) {
  CALL () {
    MATCH (state:State {world: $world}) USING INDEX SEEK state:State(world, id, until_us)
    WHERE state.id IS NOT NULL AND state.until_us >= $from_us
    RETURN state
    UNION ALL
    MATCH (state:Entity {world: $world}) USING INDEX SEEK state:Entity(world, id) WHERE state.id IS NOT NULL
    RETURN state
  }
  WITH state WHERE ($id IS NULL OR state.id = $id) AND (labels IS NULL OR state.label IN labels)
    AND zone.x_low - $care <= state.box[X] <= zone.x_high + $care
    AND zone.y_low - $care <= state.box[Y] <= zone.y_high + $care
  RETURN DISTINCT state.id AS id
}
CALL (id) {
  MATCH (state:State {world: $world, id: id}) USING INDEX SEEK state:State(world, id, until_us)
  WHERE state.until_us >= $from_us
  WITH state WHERE state.from_us - state.until_us <> 0
  RETURN state
  UNION ALL
  MATCH (state:Entity {world: $world, id: id}) USING INDEX SEEK state:Entity(world, id)
  RETURN state
}
WITH zone, state, state.box AS box, $care AS care WHERE state.from_us <= $until_us AND state.status IN ['present', 'absent']
WITH [state.from_us, state.seen_us, coalesce(state.until_us, FOREVER_US), true, state.id, state.label, state.uncertainty] +
  CASE state.status WHEN 'present' THEN
    // include zone_fix
  ELSE [null, null, null] END AS fix ORDER BY state.from_us
RETURN collect(fix) AS fixes
