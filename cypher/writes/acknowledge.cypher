MATCH (incident:Episode {world: $world, number: $number}) USING INDEX SEEK incident:Episode(world, number)
WHERE incident:Incident
SET incident.note = coalesce($note, incident.note), incident.acknowledged = datetime()
RETURN incident.number AS number
