// -> other: everything then present whose last sighting was a frame's row.
UNWIND movers AS held
CALL (held, now_us) {
  WITH held AS mover
  // include mover
  RETURN other
}
