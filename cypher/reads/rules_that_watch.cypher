// The rules that an evaluation may check for all their subjects.
MATCH (rule:Rule {world: $world}) USING INDEX SEEK rule:Rule(world, name)
WHERE rule.name IS NOT NULL AND rule.in_force AND rule.watches_layout
RETURN rule.name AS name
