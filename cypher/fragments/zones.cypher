// -> zone: each of the world's.
MATCH (zone:Zone {world: $world})
USING INDEX SEEK zone:Zone(world, name)
WHERE zone.name IS NOT NULL
