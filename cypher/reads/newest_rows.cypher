UNWIND $wanted AS wanted
CALL (wanted) {
  WITH wanted[1] AS number, wanted[2] AS from_us, wanted[3] AS until_us
  // include frames_of_mover
  WITH number, frame ORDER BY frame.world DESC, frame.time_us DESC LIMIT 1
  WITH number, frame.time_us AS from_us, frame.time_us AS until_us
  // include frames_of_mover
  WITH number, frame ORDER BY frame.serial DESC LIMIT 1
  // include row_cells
  RETURN last(collect(cells)) AS cells
}
WITH wanted[0] AS id, cells WHERE cells IS NOT NULL
RETURN id, cells
