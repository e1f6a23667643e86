// The moving things first seen before a period ended and last seen after it began, present now or not.
MATCH (other:Entity {world: $world}) USING INDEX SEEK other:Entity(world, number)
WHERE other.number IS NOT NULL AND other.first_frame_us <= $end_us AND other.last_frame_us >= $start_us
  AND ($labels IS NULL OR other.label IN $labels)
WITH other LIMIT $limit + 1
RETURN collect([other.box,
  // include description
]) AS things
