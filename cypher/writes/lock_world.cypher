// Writing to the node takes its lock until the transaction ends, and what is read after that is current.
MERGE (world:World {name: $world})
ON CREATE SET world.created = datetime(), world.grid_reach = []
SET world.writes = coalesce(world.writes, 0) + 1
// Unlike a count, a random version does not come round again after a rollback or a restore.
WITH world, world.version AS previous_version
SET world.version = toInteger(rand() * 2 ^ 53)
RETURN world {.*, created: null, now: null, previous_version: previous_version} AS stored,
  EXISTS { (:DeletedWorld {name: $world}) } AS being_deleted
