MATCH (rule:Rule {world: $world}) USING INDEX rule:Rule(world, name) WHERE rule.name IS NOT NULL
RETURN count(rule) AS rules
