MATCH (run:Run {id: $run})
WITH run, COUNT { (:Attempt)-[:WAS_STARTED_BY]->(run) } AS before
MERGE (attempt:Attempt {id: $attempt})
ON CREATE SET attempt.started = datetime.realtime(), attempt.strategy = $strategy, attempt.origin = $origin,
  attempt.number = before + 1
MERGE (attempt)-[:WAS_STARTED_BY]->(run)
MERGE (script:Script {sha256: $script_sha256})
ON CREATE SET script.text = $script
MERGE (attempt)-[:USED]->(script)
WITH attempt, script
CALL (attempt) {
  MATCH (asked:ModelCall {id: $written_by})
  MERGE (attempt)-[:WAS_INFORMED_BY]->(asked)
}
// A patch may lead back to an earlier script, which must not become its own ancestor.
MATCH (parent:Attempt {id: $parent})-[:USED]->(earlier:Script)
WHERE parent.number < attempt.number
MERGE (attempt)-[:WAS_INFORMED_BY]->(parent)
MERGE (script)-[:WAS_REVISION_OF]->(earlier)
