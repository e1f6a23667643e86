// [x, y, reach along x, reach along y] of whatever stood within $reach of an area in a period. $area.labels is null for anything.
MATCH (world:World {name: $world})
WITH world, $area.low AS low, $area.high AS high, $area.labels AS labels, $reach AS reach
WITH *,
  // include box_of_bounds
  AS a
CALL (world, a, reach, labels) {
  WITH world.grid_reach AS grid_reach WHERE $from_us < world.layout_changed_us
  // include windows
  MATCH (other:State {world: $world})
  USING INDEX SEEK other:State(world, cell)
  WHERE first_cell <= other.cell <= last_cell AND other.from_us <= $until_us AND $from_us < other.until_us
    AND (labels IS NULL OR other.label IN labels)
  RETURN other
  UNION ALL
  // include in_windows
  WITH other WHERE other.from_us <= $until_us
  RETURN other
}
// include within_reach
RETURN collect([b[X], b[Y], b[REACH_X], b[REACH_Y]]) AS bounds
