// other, a, reach -> b (other's box), for those whose bounds come within `reach` of a's.
WITH *, other.box AS b
WHERE abs(b[X] - a[X]) - b[REACH_X] - a[REACH_X] <= reach + 0.001
  AND abs(b[Y] - a[Y]) - b[REACH_Y] - a[REACH_Y] <= reach + 0.001
  AND abs(b[Z] - a[Z]) - b[REACH_Z] - a[REACH_Z] <= reach + 0.001
