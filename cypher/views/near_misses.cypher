// The $limit squares of side $side that hold most incidents of $rules: centre, count and the smallest gap.
MATCH (incident:Episode {world: $world}) USING INDEX SEEK incident:Episode(world, number)
WHERE incident.number IS NOT NULL AND incident:Incident AND incident.rule IN $rules
  AND EXISTS { (incident)-[:BREAKS]->({in_force: true}) }
WITH (floor(incident.position[X] / $side) + 0.5) * $side AS x, (floor(incident.position[Y] / $side) + 0.5) * $side AS y,
  count(*) AS incidents, min(incident.worst) AS closest
ORDER BY incidents DESC, x, y LIMIT $limit
RETURN collect([x, y, incidents, closest]) AS squares
