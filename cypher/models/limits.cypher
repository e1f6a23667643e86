MATCH (limit:ModelLimit)
RETURN limit.measure AS measure, limit.value AS value
