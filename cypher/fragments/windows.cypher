// grid_reach, a (a box), reach -> first_cell, last_cell: the runs of cells that hold every box within `reach` of `a`.
// grid_reach[level] is how far the largest box of that level reaches from its centre, or -1.
UNWIND [grid_level IN range(0, size(grid_reach) - 1) WHERE grid_reach[grid_level] >= 0 | grid_level]
  AS searched_level
WITH *, reach + grid_reach[searched_level] + 0.001 AS margin, FINEST_ROW_M * ROW_GROWTH ^ searched_level AS row_m
WITH *, [bound IN [a[X] - a[REACH_X] - margin, a[X] + a[REACH_X] + margin,
                   a[Y] - a[REACH_Y] - margin, a[Y] + a[REACH_Y] + margin] |
  CASE WHEN abs(bound) < EDGE_OF_GRID_M THEN bound ELSE sign(bound) * EDGE_OF_GRID_M END] AS bounds
WITH *, toInteger(floor(bounds[2] / row_m)) AS first_row, toInteger(floor(bounds[3] / row_m)) AS last_row,
  GRID_ORIGIN + searched_level * LEVEL_STRIDE + toInteger(floor(bounds[0] * COLUMNS_PER_M)) AS west,
  GRID_ORIGIN + searched_level * LEVEL_STRIDE + toInteger(floor(bounds[1] * COLUMNS_PER_M)) AS east
// Over very many rows, one seek across them all costs less than a seek for each.
WITH *, CASE WHEN last_row - first_row > MAX_ROW_SEEKS THEN last_row - first_row ELSE 0 END AS spanned_rows
UNWIND range(first_row, last_row - spanned_rows) AS grid_row
WITH *, west + grid_row * ROW_STRIDE AS first_cell, east + (grid_row + spanned_rows) * ROW_STRIDE AS last_cell
