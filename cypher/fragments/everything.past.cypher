// labels (stored labels, or null for all) -> other: everything that was present.
CALL (now_us, movers, labels) {
  MATCH (other:State {world: $world})
  USING INDEX SEEK other:State(world, cell)
  WHERE other.cell IS NOT NULL AND other.from_us <= now_us < other.until_us
  RETURN other
  UNION ALL
  // include present
  WITH other WHERE other.from_us <= now_us
  RETURN other
  UNION ALL
  UNWIND movers AS mover
  // include mover
  RETURN other
}
WITH * WHERE labels IS NULL OR other.label IN labels
