// No row where the world has been deleted since the restore began.
MATCH (world:DeletedWorld {name: $world})
SET world.writes = world.writes + 1
WITH world WHERE world.restore = $token
RETURN elementId(world) AS element
