// ground.incidents(world :: STRING) :: (incident :: NODE, start :: ANY, explanation :: STRING, paths :: LIST<PATH>)
// The incidents of the rules in force, newest first, with the paths from the rule through each to its things.
// start is null for one that began with the first layout.
MATCH (incident:Episode {world: $world})
USING INDEX SEEK incident:Episode(world, number)
WHERE incident.number IS NOT NULL AND incident:Incident AND EXISTS { (incident)-[:BREAKS]->({in_force: true}) }
WITH incident, incident.start_us AS us ORDER BY us DESC, incident.number DESC
RETURN incident,
  // include datetime
  AS start, incident.explanation AS explanation, [path = ()<-[:BREAKS]-(incident)-[:INVOLVES]->() | path] AS paths
