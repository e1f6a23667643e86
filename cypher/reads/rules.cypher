MATCH (rule:Rule {world: $world})
USING INDEX SEEK rule:Rule(world, name)
WHERE rule.name IS NOT NULL
RETURN rule.name AS name, rule.version AS version, rule.in_force AS in_force, rule.definition AS definition,
  rule.since_us AS since_us, COUNT { (:Incident)-[:BREAKS]->(rule) } AS incidents
ORDER BY name, version
