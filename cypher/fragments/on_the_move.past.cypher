// wanted (entity numbers, or null for all) -> other: those then present whose last sighting was a frame's row.
UNWIND CASE WHEN wanted IS NULL THEN movers ELSE [mover IN movers WHERE mover.number IN wanted] END AS held
CALL (held, now_us) {
  WITH held AS mover
  // include mover
  RETURN other
}
