MATCH (rule:Rule {world: $world}) USING INDEX SEEK rule:Rule(world, name) WHERE rule.name IS NOT NULL AND rule.in_force
WITH count(rule) AS rules
RETURN rules, head(COLLECT { MATCH (world:World {name: $world}) RETURN coalesce(world.rule_needs, []) }) AS needs
