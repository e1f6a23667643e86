// a (a box), reach, labels (stored labels, or null for all) -> other, b: all that may have been within `reach` of `a`.
CALL (world, now_us, movers, a, reach, labels) {
  // A state ends only where another begins.
  WITH world.grid_reach AS grid_reach WHERE now_us < world.layout_changed_us
  // include windows
  MATCH (other:State {world: $world})
  USING INDEX SEEK other:State(world, cell)
  WHERE first_cell <= other.cell <= last_cell AND other.from_us <= now_us < other.until_us
  RETURN other
  UNION ALL
  // include in_windows
  WITH other WHERE other.from_us <= now_us
  RETURN other
  UNION ALL
  UNWIND [mover IN movers
    WHERE abs(mover.x - a[X]) <= a[REACH_X] + reach + mover.reach + 0.001
      AND abs(mover.y - a[Y]) <= a[REACH_Y] + reach + mover.reach + 0.001] AS mover
  // include mover
  RETURN other
}
WITH * WHERE labels IS NULL OR other.label IN labels
// include within_reach
