MATCH (attempt:Attempt {id: $attempt})
MERGE (error:Error {id: $attempt + '-error'})
ON CREATE SET attempt.ended = datetime.realtime(), attempt.seconds = $seconds
SET error.kind = $kind, error.signature = $signature, error.message = $message, error.output = $output
MERGE (error)-[:WAS_GENERATED_BY]->(attempt)
