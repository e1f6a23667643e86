MATCH (canary:Canary) WHERE canary.state IN ['running', 'promoted']
RETURN properties(canary) AS canary ORDER BY canary.number
