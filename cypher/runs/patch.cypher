MATCH (attempt:Attempt {id: $attempt})
MERGE (patch:Patch {id: $attempt + '-patch'})
ON CREATE SET patch.diff = $diff, patch.made_by = $by, patch.summary = $summary, patch.signature = $signature,
  patch.worked = CASE WHEN $signature IS NOT NULL THEN false END
MERGE (attempt)-[:USED]->(patch)
WITH attempt, patch
CALL (attempt, patch) {
  MATCH (asked:ModelCall {id: $written_by})
  MERGE (patch)-[:WAS_GENERATED_BY]->(asked)
  MERGE (attempt)-[:WAS_INFORMED_BY]->(asked)
}
MATCH (error:Error {id: $parent + '-error', signature: $signature})
MERGE (patch)-[:WAS_DERIVED_FROM]->(error)
