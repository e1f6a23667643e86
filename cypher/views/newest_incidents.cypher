// How many incidents the rules in force have, and the numbers of the $limit that began last.
MATCH (incident:Episode {world: $world}) USING INDEX SEEK incident:Episode(world, number)
WHERE incident.number IS NOT NULL AND incident:Incident AND EXISTS { (incident)-[:BREAKS]->({in_force: true}) }
WITH incident.number AS number ORDER BY incident.start_us DESC, number DESC
RETURN count(*) AS total, collect(number)[..$limit] AS numbers
