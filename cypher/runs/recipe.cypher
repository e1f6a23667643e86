MATCH (submission:Submission)-[:WAS_GENERATED_BY]->(run:Run {id: $run})
RETURN submission.recipe AS recipe, run.targets_given AS targets, run.description_given AS description,
  run.known_leaks AS known_leaks
