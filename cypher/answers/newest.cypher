// An answer's id begins with the time at which it was asked.
MATCH (answer:Answer {world: $world}) USING INDEX SEEK answer:Answer(world, id)
WHERE answer.id < $before AND ($entity IS NULL OR EXISTS { (answer)-[:USED]->(:Entity {id: $entity}) })
WITH answer ORDER BY answer.world DESC, answer.id DESC LIMIT $limit
RETURN answer.question AS question, answer.asked_us AS asked_us, answer.whole AS whole,
  [(answer)-[:TOOK]->(step) | properties(step)] AS steps
