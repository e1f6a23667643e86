MATCH (zone:Zone {world: $world, name: $name}) USING INDEX SEEK zone:Zone(world, name)
DETACH DELETE zone
