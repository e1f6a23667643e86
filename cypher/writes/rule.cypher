// Clauses are lists of tests, each {test, conditions}.
CREATE (rule:Rule)
SET rule = $rule, rule.world = $world, rule.in_force = true, rule.added = datetime()
FOREACH (tests IN $clauses |
  CREATE (rule)-[:ALL_OF]->(clause:Clause)
  FOREACH (stated IN tests |
    CREATE (clause)-[:ANY_OF]->(test:Test)
    SET test = stated.test
    FOREACH (stated_condition IN stated.conditions |
      CREATE (test)-[:WHERE]->(condition:Test)
      SET condition = stated_condition)))
