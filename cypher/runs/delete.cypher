// A run and its own nodes. Scripts, findings, datasets and libraries go once nothing else uses them.
MATCH (run:Run {id: $run})
WITH [(part)-[:WAS_STARTED_BY]->(run) | part] + run AS activities
WITH activities, COLLECT {
  UNWIND activities AS activity
  UNWIND [(activity)-[:USED|WAS_ASSOCIATED_WITH]->(used) | used] + [(made)-[:WAS_GENERATED_BY]->(activity) | made] AS node
  RETURN DISTINCT node
} AS others
FOREACH (activity IN activities | DETACH DELETE activity)
WITH others
UNWIND others AS node
WITH node WHERE NOT EXISTS { ()-[:USED|WAS_ASSOCIATED_WITH]->(node) }
DETACH DELETE node
