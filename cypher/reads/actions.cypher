// include moment
// include labels
MATCH (action:Action {world: $world})-[:HANDLED]->(entity)
USING INDEX SEEK action:Action(world, time_us)
WHERE action.time_us <= $until_us AND ($id IS NULL OR entity.id = $id) AND ($by IS NULL OR action.by = $by)
  AND (labels IS NULL OR entity.label IN labels)
RETURN action {.*, time: null, screenshot: null, label: entity.label} AS action ORDER BY action.time_us DESC, action.number DESC LIMIT $limit
