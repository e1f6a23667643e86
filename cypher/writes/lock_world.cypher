// Writing to the node takes its lock until the transaction ends, and what is read after that is current.
MERGE (world:World {name: $world})
ON CREATE SET world.created = datetime(), world.grid_reach = []
SET world.writes = coalesce(world.writes, 0) + 1
RETURN world {.*, created: null, now: null} AS stored, EXISTS { (:DeletedWorld {name: $world}) } AS being_deleted
