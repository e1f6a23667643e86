// An expression: [speed on the floor plan, its error] of `thing` when it was last seen, or null where that is not known.
CASE WHEN thing.hold_us IS NULL THEN CASE WHEN doubt[TOP_SPEED] = 0 THEN [0.0, 0.0] END
ELSE head(COLLECT {
  WITH thing.number AS number, thing.seen_us - 1 AS until_us,
    thing.seen_us - CASE WHEN thing.hold_us > SPEED_WINDOW_US THEN thing.hold_us ELSE SPEED_WINDOW_US END AS from_us
  // include frames_of_mover
  WITH frame, number, (thing.seen_us - frame.time_us) / 1000000.0 AS seconds
  ORDER BY abs(thing.seen_us - frame.time_us - SPEED_BASE_US), frame.time_us, frame.serial DESC LIMIT 1
  WITH frame, seconds, head([numbers IN [frame.entities] | last([i IN range(0, size(numbers) - 1) WHERE numbers[i] = number])]) AS row
  RETURN [sqrt((thing.box[X] - frame.x[row]) ^ 2 + (thing.box[Y] - frame.y[row]) ^ 2) / seconds,
    (coalesce(thing.uncertainty, 0.0) + coalesce(frame.uncertainty[row % size(frame.uncertainty)], 0.0)) / seconds]
}) END
