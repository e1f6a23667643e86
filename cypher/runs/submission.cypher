MATCH (run:Run {id: $run})
MERGE (submission:Submission {id: $run + '-submission'})
SET submission += $properties, run.validation_score = $properties.score, run.standard_error = $properties.standard_error
MERGE (submission)-[:WAS_GENERATED_BY]->(run)
FOREACH (stale IN [(submission)-[share:WAS_INFLUENCED_BY]->() | share] | DELETE stale)
WITH submission
UNWIND keys($weights) AS id
MATCH (attempt:Attempt {id: id})
CREATE (submission)-[:WAS_INFLUENCED_BY {weight: $weights[id]}]->(attempt)
