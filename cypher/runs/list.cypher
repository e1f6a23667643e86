// Newest first.
MATCH (run:Run)
WHERE ($ids IS NULL OR run.id IN $ids) AND ($competition IS NULL OR run.competition = $competition)
WITH run ORDER BY run.started DESC, run.id SKIP $offset LIMIT $limit
RETURN run {.*,
  // A process that was killed could not say so.
  status: CASE WHEN run.status = 'running' AND run.ends_by < datetime.realtime() THEN 'interrupted' ELSE run.status END,
  reproduces: head([(run)-[:WAS_INFORMED_BY]->(original:Run) | original.id]),
  datasets: COLLECT { MATCH (run)-[use:USED]->(dataset:Dataset) RETURN dataset {.*, name: use.name} ORDER BY use.name },
  findings: COLLECT {
    MATCH (run)-[:USED]->(finding:LeakFinding) RETURN finding {.*} ORDER BY finding.is_leak DESC, finding.kind
  },
  libraries: COLLECT { MATCH (run)-[:WAS_ASSOCIATED_WITH]->(library:Library) RETURN library {.*} ORDER BY library.name },
  submission: head([(submission:Submission)-[:WAS_GENERATED_BY]->(run) | submission {.*, recipe: null}])
} AS run
