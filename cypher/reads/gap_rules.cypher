// The rules in force whose worst measurement can only be a gap that had to be kept.
MATCH (rule:Rule {world: $world})
USING INDEX SEEK rule:Rule(world, name)
WHERE rule.name IS NOT NULL AND rule.in_force
WITH rule, [(rule)-[:ALL_OF]->()-[:ANY_OF]->(test) WHERE test.leads | test.kind = 'keep' AND NOT test.negated] AS keeps
WHERE all(each IN keeps WHERE each)
RETURN collect(rule.name) AS rules
