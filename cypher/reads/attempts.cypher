// Clicks and drags on a page, newest first.
MATCH (action:Action {world: $world}) USING INDEX SEEK action:Action(world, time_us)
WHERE action.time_us IS NOT NULL AND action.screenshot IS NOT NULL
WITH action ORDER BY action.time_us DESC, action.number DESC LIMIT $limit
RETURN action {.*, time: null} AS action
