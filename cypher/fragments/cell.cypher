// box -> footprint, level, cell. A box is filed under its centre, at the first level whose rows are as wide as it is.
// A point index would miss a long box whose centre is far away, and cannot be scoped to a world.
WITH *, CASE WHEN box[REACH_X] > box[REACH_Y] THEN box[REACH_X] ELSE box[REACH_Y] END AS footprint
WITH *, CASE WHEN 2 * footprint <= FINEST_ROW_M THEN 0
  ELSE toInteger(ceil(log(2 * footprint / FINEST_ROW_M) / log(ROW_GROWTH))) END AS level
WITH *, GRID_ORIGIN + level * LEVEL_STRIDE
  + toInteger(floor(box[Y] / (FINEST_ROW_M * ROW_GROWTH ^ level))) * ROW_STRIDE
  + toInteger(floor(box[X] * COLUMNS_PER_M)) AS cell
