// -> moving (all that is on the move), oldest_s (how long ago the stalest was seen), layout_us (which layout applies).
CALL (now_us, movers) {
  // include on_the_move
  RETURN collect(other) AS moving, coalesce(max(now_us - other.seen_us), 0) / 1000000.0 AS oldest_s
}
WITH *, CASE WHEN $at IS NULL THEN FOREVER_US - 1 ELSE now_us END AS layout_us
