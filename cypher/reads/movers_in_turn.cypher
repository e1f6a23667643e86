// Each mover has its own millisecond of every second. These are those whose turn came in a period.
MATCH (mover:Entity {world: $world})
USING INDEX mover:Entity(world, hold_us)
WHERE mover.hold_us IS NOT NULL AND (mover.number * 617 % 1000 - $from_ms % 1000 + 1000) % 1000 < $elapsed_ms
RETURN collect(mover.id) AS ids
