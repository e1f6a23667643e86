// include entity
WITH entity, [(action:Action)-[:HANDLED]->(entity) | action] AS actions
RETURN head([action IN actions WHERE action.open | action {.*, time: null}]) AS pick, entity.seen_us AS seen_us,
  reduce(newest = DAWN_US, action IN actions | CASE WHEN action.time_us > newest THEN action.time_us ELSE newest END)
    AS acted_us
