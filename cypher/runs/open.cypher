// A run with its data and findings. Opening it again, to resume, adds nothing twice.
MERGE (run:Run {id: $run})
ON CREATE SET run.started = datetime.realtime()
SET run += $properties, run.status = 'running', run.ended = null, run.reason = null,
  run.ends_by = datetime.realtime() + duration({seconds: $seconds})
FOREACH (file IN $datasets |
  MERGE (dataset:Dataset {sha256: file.sha256})
  ON CREATE SET dataset += file
  MERGE (run)-[:USED {name: file.name}]->(dataset))
FOREACH (found IN $findings |
  MERGE (finding:LeakFinding {id: found.id})
  SET finding += found
  MERGE (run)-[:USED]->(finding)
  FOREACH (sha256 IN $audited |
    MERGE (dataset:Dataset {sha256: sha256})
    MERGE (finding)-[:WAS_DERIVED_FROM]->(dataset)))
WITH run
MATCH (original:Run {id: $reproduces})
MERGE (run)-[:WAS_INFORMED_BY]->(original)
