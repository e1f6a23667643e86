MATCH (canary:Canary)
RETURN properties(canary) AS canary ORDER BY canary.number DESC LIMIT $limit
