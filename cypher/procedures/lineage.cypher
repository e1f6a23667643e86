// ground.lineage(submission :: STRING) :: (run :: STRING, kind :: STRING, id :: STRING, detail :: STRING)
// How a submission was made, in order: data, findings, libraries, and the attempts that it draws on with their
// ancestors, errors, patches and scores. Give its SHA-256 or its run's id, or the first 6 characters or more of either.
// include named_runs
MATCH (made:Submission)-[:WAS_GENERATED_BY]->(run)
CALL (run, made) {
  MATCH (run)-[use:USED]->(dataset:Dataset)
  RETURN [1, 0, 0] AS place, 'Dataset' AS kind, dataset.sha256 AS id, use.name AS detail
  UNION ALL
  MATCH (run)-[:USED]->(finding:LeakFinding)
  RETURN [2, 0, 0] AS place, 'LeakFinding' AS kind, finding.id AS id,
    CASE WHEN finding.is_leak THEN 'Leak: ' ELSE 'No leak: ' END + finding.detail AS detail
  UNION ALL
  MATCH (run)-[:WAS_ASSOCIATED_WITH]->(library:Library)
  RETURN [3, 0, 0] AS place, 'Library' AS kind, library.id AS id, library.name + ' ' + library.version AS detail
  UNION ALL
  MATCH (made)-[:WAS_INFLUENCED_BY]->(:Attempt)(()-[:WAS_INFORMED_BY]->(:Attempt))*(attempt:Attempt)
  WITH DISTINCT made, attempt
  UNWIND [(attempt)-[:WAS_INFORMED_BY]->(asked:ModelCall) | [0, 'ModelCall', asked.id,
      coalesce(asked.model, asked.tier) + ' was asked to ' + asked.purpose + ' a script']]
    + [(attempt)-[:USED]->(patch:Patch) | [1, 'Patch', patch.id, patch.summary + ' (by ' + patch.made_by + ')']]
    + [(attempt)-[:USED]->(script:Script) | [2, 'Script', script.sha256, attempt.strategy]]
    + [[3, 'Attempt', attempt.id, attempt.strategy + ' (' + attempt.origin + ')' + coalesce(', with a weight of '
      + head([(made)-[share:WAS_INFLUENCED_BY]->(attempt) | toString(round(share.weight, 3))]), '')]]
    + [(error:Error)-[:WAS_GENERATED_BY]->(attempt) | [4, 'Error', error.id, error.message]]
    + [(score:Score)-[:WAS_GENERATED_BY]->(attempt) | [5, 'Score', score.id,
      score.metric + ' ' + toString(round(score.value, 5))]] AS step
  RETURN [4, attempt.number, step[0]] AS place, step[1] AS kind, step[2] AS id, step[3] AS detail
  UNION ALL
  RETURN [5, 0, 0] AS place, 'Submission' AS kind, made.sha256 AS id,
    made.method + ': ' + run.metric + ' ' + toString(round(made.score, 5)) + ' on ' + run.split AS detail
}
WITH run, kind, id, detail ORDER BY run.started DESC, run.id, place, detail
RETURN run.id AS run, kind, id, detail
