MATCH (attempt:Attempt {id: $attempt})-[:WAS_STARTED_BY]->(run:Run)
MERGE (score:Score {id: $attempt + '-score'})
ON CREATE SET attempt.ended = datetime.realtime(), attempt.seconds = $seconds
SET score.metric = run.metric, score.value = $score, score.standard_error = $standard_error, score.folds = $fold_scores
MERGE (score)-[:WAS_GENERATED_BY]->(attempt)
