// include zones
RETURN zone {.name, .type, .geometry, .z_low, .z_high, .is_line} AS zone,
  COLLECT { MATCH (rule:Rule)-[:ALL_OF|ANY_OF|WHERE*2..3]->(:Test)-[:ABOUT]->(zone) RETURN DISTINCT rule.name } AS rules
ORDER BY zone.name
