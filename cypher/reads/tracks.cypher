// include entity
MATCH (track:Track)-[:OF]->(entity)
RETURN properties(track) AS track
