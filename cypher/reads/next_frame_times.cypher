UNWIND $wanted AS wanted
CALL (wanted) {
  WITH wanted[0] AS number, wanted[1] AS from_us, wanted[2] AS until_us
  // include frames_of_mover
  WITH number, frame ORDER BY frame.world, frame.time_us LIMIT 1
  RETURN number, frame.time_us AS time_us
}
RETURN DISTINCT number, time_us
