// stored_world, rules -> world: a map of what searches read. For each of grid_labels in turn, grid_reach_by_label repeats
// grid_reach without the levels at which nothing present has that label, so that no seek is spent on those.
CALL (stored_world, rules) {
  UNWIND rules AS rule
  UNWIND rule.involved AS label
  WITH DISTINCT label, stored_world.grid_reach AS reaches
  RETURN collect(label) AS labels, collect([level IN range(0, size(reaches) - 1) | CASE WHEN EXISTS {
    MATCH (filed:Entity {world: $world, label: label}) USING INDEX SEEK filed:Entity(world, label, cell)
    WHERE level * LEVEL_STRIDE <= filed.cell < (level + 1) * LEVEL_STRIDE
  } THEN reaches[level] ELSE -1.0 END]) AS narrowed
}
WITH rules, stored_world {
  .clock_us, .grid_reach, .largest_uncertainty, .longest_hold_us, .layout_changed_us,
  grid_labels: labels, grid_reach_by_label: reduce(flat = [], reaches IN narrowed | flat + reaches)
} AS world
