MATCH (zone:Zone {world: $world, name: $name}) USING INDEX zone:Zone(world, name)
DETACH DELETE zone
