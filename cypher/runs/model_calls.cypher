MATCH (asked:ModelCall)-[:WAS_STARTED_BY]->(:Run {id: $run})
RETURN asked {.*, attempt: head([(asked)-[:WAS_INFORMED_BY]->(attempt:Attempt) | attempt.id])} AS asked
ORDER BY asked.started
