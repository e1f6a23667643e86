// An expression: why the position of `thing`, with its `doubt`, leaves a test undecided; null where it is exact.
CASE
  WHEN doubt[BULK] > 0 THEN thing.id + ' is given as a point, and its usual size could change the outcome'
  WHEN thing.hold_us IS NOT NULL AND thing.seen_us < now_us THEN thing.id + ' was last seen '
    + toString(round((now_us - thing.seen_us) / 1000000.0, 2)) + ' s earlier, and may have moved ' + toString(round(doubt[SLACK], 2)) + ' m'
  WHEN doubt[SLACK] > 0 THEN 'the position of ' + thing.id + ' is uncertain by ' + toString(round(doubt[SLACK], 2))
    + ' m, which reaches past the limit'
END
