// Every node of a run, each with the edges that it starts to another of them.
MATCH (run:Run {id: $run})
WITH run, [(part)-[:WAS_STARTED_BY]->(run) | part] + run AS activities
WITH run, COLLECT {
  UNWIND activities AS activity
  UNWIND [activity] + [(activity)-[:USED|WAS_ASSOCIATED_WITH|WAS_INFORMED_BY]->(used) | used]
    + [(made)-[:WAS_GENERATED_BY]->(activity) | made] AS node
  RETURN DISTINCT node
} AS nodes
UNWIND nodes AS node
RETURN labels(node)[0] AS kind, coalesce(node.id, node.sha256) AS id, properties(node) AS properties,
  [(node)-[edge]->(other) WHERE other IN nodes
    | {type: type(edge), kind: labels(other)[0], id: coalesce(other.id, other.sha256), properties: properties(edge)}] AS edges
ORDER BY kind, id
