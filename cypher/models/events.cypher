MATCH (event:ModelEvent) WHERE event.number > $after
RETURN properties(event) AS event ORDER BY event.number LIMIT $limit
