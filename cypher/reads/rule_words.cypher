// The words by which the rules in force select things, and the world's labels.
RETURN COLLECT {
  MATCH (rule:Rule {world: $world})
  USING INDEX SEEK rule:Rule(world, name)
  WHERE rule.name IS NOT NULL AND rule.in_force
  UNWIND [(rule)-[:ALL_OF|ANY_OF|WHERE*2..3]->(test) | test] + rule AS selector
  UNWIND coalesce(selector.terms, []) + coalesce(selector.except_terms, []) AS word
  RETURN DISTINCT word
} AS words, COLLECT {
  MATCH (label:Label {world: $world}) USING INDEX SEEK label:Label(world, name) WHERE label.name IS NOT NULL RETURN label.name
} AS labels
