// Takes the world's lock without counting as a write, since linking to entities could deadlock with a frame.
MATCH (world:World {name: $world})
SET world.writes = world.writes
WITH world
UNWIND $rows AS row
WITH world, row WHERE NOT EXISTS {
  MATCH (stored:Answer {world: $world, id: row.properties.id}) USING INDEX SEEK stored:Answer(world, id)
}
CREATE (answer:Answer {world: $world})
SET answer += row.properties, answer.asked = datetime.fromepochmillis(row.properties.asked_us / 1000),
  answer.time_us = coalesce(row.at_us, world.clock_us)
FOREACH (properties IN row.steps | CREATE (answer)-[:TOOK]->(step:Step) SET step = properties)
WITH answer, row
UNWIND row.entities AS id
MATCH (entity:Entity {world: $world, id: id}) USING INDEX SEEK entity:Entity(world, id)
CREATE (answer)-[:USED]->(entity)
