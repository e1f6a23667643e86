// include session
MATCH (session)-[:SAW]->(track)-[:OF]->(entity)
WITH track, entity.id AS id LIMIT $limit
DETACH DELETE track
RETURN id
