// Gives `run`, newest first: those whose id, or whose submission's SHA-256, is `$submission` or begins with it.
CALL () {
  MATCH (run:Run) WHERE run.id STARTS WITH $submission RETURN run
  UNION
  MATCH (named:Submission)-[:WAS_GENERATED_BY]->(run:Run) WHERE named.sha256 STARTS WITH toLower($submission) RETURN run
}
WITH run WHERE size($submission) >= 6
ORDER BY run.started DESC
