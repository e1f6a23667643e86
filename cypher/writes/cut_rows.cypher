// Removes one entity's rows, each named by [time, track], from their frames.
UNWIND $places AS place
WITH place[1] AS track, $number AS number, place[0] AS from_us, place[0] AS until_us
// include frames_of_mover
WITH frame, collect(track) AS tracks
WITH frame, tracks, properties(frame) AS columns
WITH frame, columns, [row IN range(0, size(columns.entities) - 1)
  WHERE columns.entities[row] <> $number OR NOT columns.tracks[row] IN tracks] AS kept
FOREACH (key IN [key IN keys(columns) WHERE columns[key] IS :: LIST<ANY> AND size(columns[key]) > 1 AND kept <> []] |
  SET frame[key] = [row IN kept | columns[key][row]])
WITH frame WHERE kept = []
DELETE frame
