MATCH (answer:Answer {world: $world, plan_key: $key}) USING INDEX SEEK answer:Answer(world, plan_key)
RETURN answer.readings AS readings ORDER BY answer.id DESC LIMIT 1
