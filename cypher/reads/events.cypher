MATCH (event:Event {world: $world})
USING INDEX SEEK event:Event(world, number)
WHERE event.number > $after
RETURN properties(event) AS event ORDER BY event.world, event.number LIMIT $limit
