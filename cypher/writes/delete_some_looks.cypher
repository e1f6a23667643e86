// Returns the entities whose state ended with one of them.
// include session
MATCH (session)-[:LOOKED]->(look)
WITH look, look.until_us AS us LIMIT $limit
WITH collect(look) AS looks, min(us) AS since_us, collect(
  // include datetime
) AS times
FOREACH (look IN looks | DETACH DELETE look)
RETURN since_us, COLLECT {
  UNWIND times AS time
  MATCH (state:State {world: $world, until: time}) USING INDEX SEEK state:State(world, until)
  RETURN DISTINCT state.id
} AS missed
