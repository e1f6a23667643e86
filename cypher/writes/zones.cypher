UNWIND $zones AS stated
MERGE (zone:Zone {world: $world, name: stated.name})
SET zone = stated, zone.world = $world
