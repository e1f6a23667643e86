// movers, now_us -> oldest_s (how long ago the stalest was seen), layout_us (which layout applies), and
// moving: [label, things] for all that is on the move, or in the past for those of them that are `wanted` (null for all).
CALL (now_us, movers, wanted) {
  // include on_the_move
  WITH other.label AS label, collect(other) AS things, max(now_us - other.seen_us) AS oldest_us
  RETURN collect([label, things]) AS moving, coalesce(max(oldest_us), 0) / 1000000.0 AS oldest_s
}
WITH *, CASE WHEN $at IS NULL THEN FOREVER_US - 1 ELSE now_us END AS layout_us
