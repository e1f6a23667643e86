// -> other: everything present whose last sighting is a frame's row.
MATCH (other:Entity {world: $world})
USING INDEX SEEK other:Entity(world, hold_us)
WHERE other.hold_us IS NOT NULL
