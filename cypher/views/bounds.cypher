// The bounds of the first $limit things, and of those at both ends of $rows rows of the grid at each level.
// A small world is read whole, and a large one costs no more for being larger.
MATCH (world:World {name: $world})
USING INDEX SEEK world:World(name)
CALL (world) {
  MATCH (other:Entity {world: $world})
  USING INDEX SEEK other:Entity(world, id)
  WHERE other.id IS NOT NULL
  RETURN other LIMIT $limit
  UNION ALL
  UNWIND [level IN range(0, size(world.grid_reach) - 1) WHERE world.entity_count > $limit | level * LEVEL_STRIDE] AS base
  WITH [low IN [base] | head(COLLECT {
    // include first_from_cell
  })] + [high IN [base + LEVEL_STRIDE] | head(COLLECT {
    // include last_before_cell
  })] AS ends
  WITH ends[0].cell / ROW_STRIDE AS first_row, ends[1].cell / ROW_STRIDE + 1 AS last_row WHERE first_row < last_row
  UNWIND range(0, $rows) AS step
  WITH DISTINCT (first_row + (last_row - first_row) * step / $rows) * ROW_STRIDE AS low
  WITH low, low AS high
  UNWIND COLLECT {
    // include first_from_cell
  } + COLLECT {
    // include last_before_cell
  } AS other
  RETURN other
}
WITH other.box AS b WHERE b IS NOT NULL
RETURN [min(b[X] - b[REACH_X]), min(b[Y] - b[REACH_Y]), min(b[Z] - b[REACH_Z])] AS low,
  [max(b[X] + b[REACH_X]), max(b[Y] + b[REACH_Y]), max(b[Z] + b[REACH_Z])] AS high
