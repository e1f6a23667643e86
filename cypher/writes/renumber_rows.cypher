// Gives one entity's rows, each named by [time, track, new track], to another.
UNWIND $places AS place
WITH place, $number AS number, place[0] AS from_us, place[0] AS until_us
// include frames_of_mover
WITH frame, collect(place) AS places
WITH frame, places, frame.entities AS numbers, frame.tracks AS tracks
WITH frame, numbers, tracks, [row IN range(0, size(numbers) - 1) |
  CASE WHEN numbers[row] = $number THEN head([place IN places WHERE place[1] = tracks[row] | place[2]]) END] AS handed
SET frame.entities = [row IN range(0, size(numbers) - 1) | CASE WHEN handed[row] IS NULL THEN numbers[row] ELSE $new_number END],
  frame.tracks = [row IN range(0, size(numbers) - 1) | coalesce(handed[row], tracks[row])]
