// include named_runs
RETURN run.id AS id
