MATCH (attempt:Attempt)-[:WAS_STARTED_BY]->(:Run {id: $run}), (attempt)-[:USED]->(script:Script)
RETURN attempt {.*, script: script.text, script_sha256: script.sha256,
  parent: head([(attempt)-[:WAS_INFORMED_BY]->(parent:Attempt) | parent.id]),
  weight: coalesce(head([(:Submission)-[share:WAS_INFLUENCED_BY]->(attempt) | share.weight]), 0.0),
  scored: head([(score:Score)-[:WAS_GENERATED_BY]->(attempt) | score {.*}]),
  error: head([(error:Error)-[:WAS_GENERATED_BY]->(attempt) | error {.*}]),
  patch: head([(attempt)-[:USED]->(patch:Patch) | patch {.*}])
} AS attempt
ORDER BY attempt.number
