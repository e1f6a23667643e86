MATCH (run:Run {id: $run})
SET run += $properties, run.ended = CASE WHEN $properties.status IS NOT NULL THEN datetime.realtime() END
FOREACH (used IN $libraries |
  MERGE (library:Library {id: used.name + '-' + used.version})
  SET library += used
  MERGE (run)-[:WAS_ASSOCIATED_WITH]->(library))
