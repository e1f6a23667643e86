MATCH (world:World)
WHERE world.name > $after AND ($among IS NULL OR world.name IN $among)
WITH world ORDER BY world.name LIMIT $limit
RETURN world.name AS name, coalesce(world.entity_count, 0) AS entities, COUNT { (world)-[:HAS]->(:Session) } AS sessions,
  world.clock_us AS clock_us, world.retention_us AS retention_us, coalesce(world.unfinished_loads, []) AS unfinished
