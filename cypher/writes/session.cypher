MATCH (world:World {name: $world})
CREATE (world)-[:HAS]->(session:Session {
  world: $world, number: $number, started: datetime(), started_us: $now_us, active_us: $now_us, observations: 0
})
SET session += $stored
