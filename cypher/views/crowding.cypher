// For each of $tiles ([west, south]), how many centres lie in a few of its rows of the grid, up to $enough.
MATCH (world:World {name: $world})
USING INDEX SEEK world:World(name)
WITH [level IN range(0, size(world.grid_reach) - 1) WHERE world.grid_reach[level] >= 0 | level] AS levels
UNWIND $tiles AS tile
CALL (levels, tile) {
  UNWIND levels AS level
  UNWIND $shares AS share
  WITH *, FINEST_ROW_M * ROW_GROWTH ^ level AS row_m
  WITH DISTINCT row_m, GRID_ORIGIN + level * LEVEL_STRIDE + toInteger(floor((tile[1] + share * $side) / row_m)) * ROW_STRIDE AS row
  WITH row_m, row + toInteger(floor(tile[0] * COLUMNS_PER_M)) AS west,
    row + toInteger(floor((tile[0] + $side) * COLUMNS_PER_M)) AS east
  MATCH (other:Entity {world: $world})
  USING INDEX SEEK other:Entity(world, cell)
  WHERE west <= other.cell < east
  // Where a row is narrower than a tile, as in a large site, the index alone is read.
  WITH other WHERE CASE WHEN row_m <= $side THEN true ELSE tile[1] <= other.box[Y] < tile[1] + $side END
  WITH other LIMIT $enough
  RETURN count(*) AS found
}
RETURN collect(found) AS counts
