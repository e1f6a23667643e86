MATCH (run:Run {id: $run})
MERGE (asked:ModelCall {id: $id})
SET asked += $properties, asked.ended = datetime.realtime(),
  asked.started = datetime.realtime() - duration({seconds: $properties.seconds})
MERGE (asked)-[:WAS_STARTED_BY]->(run)
WITH asked
MATCH (attempt:Attempt {id: $attempt})
MERGE (asked)-[:WAS_INFORMED_BY]->(attempt)
