// Turns points in stored frames into boxes. One at z = 0 stands on the floor, and one with no heading takes the body's.
UNWIND $bodies AS body
WITH body, body.number AS number, body.from_us AS from_us, body.until_us AS until_us
// include frames_of_mover
WITH frame, collect(body) AS bodies
WITH frame, bodies, frame.entities AS numbers,
  [frame.z, frame.length, frame.width, frame.height, frame.qw, frame.qx, frame.qy, frame.qz] AS columns
WITH frame, [row IN range(0, size(numbers) - 1) | head([cells IN [[column IN columns | column[row % size(column)]]] | coalesce(
  head([body IN bodies WHERE body.number = numbers[row] AND cells[1] + cells[2] + cells[3] = 0 |
    [CASE WHEN cells[0] = 0 THEN body.z ELSE cells[0] END] + body.size + CASE WHEN cells[4] = 1 THEN body.rotation ELSE cells[4..] END]),
  cells)])] AS rows
SET frame.z = [cells IN rows | cells[0]],
  frame.length = [cells IN rows | cells[1]], frame.width = [cells IN rows | cells[2]], frame.height = [cells IN rows | cells[3]],
  frame.qw = [cells IN rows | cells[4]], frame.qx = [cells IN rows | cells[5]],
  frame.qy = [cells IN rows | cells[6]], frame.qz = [cells IN rows | cells[7]],
  frame.reach = reduce(most = frame.reach, reach IN [cells IN rows | sqrt(cells[1] ^ 2 + cells[2] ^ 2 + cells[3] ^ 2) / 2] |
    CASE WHEN reach > most THEN reach ELSE most END)
