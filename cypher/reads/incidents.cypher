// What began with a world's first layout is taken to have begun at the first time that the world knows.
MATCH (world:World {name: $world})
WITH world, COLLECT {
  // include zones
    AND NOT zone.is_line
  RETURN zone
} AS zones, coalesce(head(COLLECT {
  MATCH (world)-[:HAS]->(session) UNWIND [session.first_us, CASE WHEN session.has_layout THEN session.layout_us END] AS us
  WITH us WHERE us > DAWN_US RETURN min(us)
}), world.created.epochMillis * 1000) AS dawn_us, CASE WHEN world.rules_serial IS NOT NULL THEN world.replay_us END AS pending_us
CALL (zones, dawn_us) {
  CALL () {
    MATCH (incident:Episode {world: $world}) USING INDEX SEEK incident:Episode(world, number)
    WHERE $numbers IS NULL AND incident.number IS NOT NULL
    RETURN incident
    UNION ALL
    MATCH (incident:Episode {world: $world}) USING INDEX SEEK incident:Episode(world, number)
    WHERE incident.number IN coalesce($numbers, [])
    RETURN incident
  }
  WITH zones, incident, [us IN [incident.start_us, incident.last_us, incident.worst_us] | CASE us WHEN DAWN_US THEN dawn_us ELSE us END] AS times
  WHERE incident:Incident AND times[1] >= $from_us AND times[0] <= $until_us AND ($rule IS NULL OR incident.rule = $rule)
    AND ($id IS NULL OR $id IN incident.pair) AND ($every_version OR EXISTS { (incident)-[:BREAKS]->({in_force: true}) })
  WITH zones, incident, times, incident.position + [0.0, 0.0, 0.0] AS box, 0.0 AS care
  ORDER BY times[0], incident.rule, incident.pair
  RETURN collect(incident {
    .number, .rule, .version, .entities, .open, .worst, .explanation, .position, .note, times: times,
    acknowledged_us: incident.acknowledged.epochMillis * 1000,
    zones: [zone IN zones WHERE 0 <=
      // include zone_depth
    | zone.name]
  }) AS incidents
}
RETURN incidents, pending_us
