// labels, $after, $limit -> other: at least the first $limit things then present whose id follows $after.
CALL (labels, now_us, movers) {
  MATCH (other:State {world: $world})
  USING INDEX SEEK other:State(world, id, until_us)
  WHERE other.id > $after AND other.until_us > now_us AND other.from_us <= now_us AND other.status = 'present'
    AND (labels IS NULL OR other.label IN labels)
  RETURN other ORDER BY other.world, other.id LIMIT $limit
  UNION ALL
  MATCH (other:Entity {world: $world})
  USING INDEX SEEK other:Entity(world, id)
  WHERE other.id > $after AND other.from_us <= now_us AND other.status = 'present'
    AND (labels IS NULL OR other.label IN labels)
  RETURN other ORDER BY other.world, other.id LIMIT $limit
  UNION ALL
  UNWIND movers AS mover
  // include mover
  WITH other WHERE other.id > $after AND (labels IS NULL OR other.label IN labels)
  RETURN other
}
