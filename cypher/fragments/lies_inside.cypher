// An expression: a is the smaller box, its centre is in b, and no corner of it is more than CONTACT_M outside b.
CASE WHEN gap = 0 AND abs(a[Z] - b[Z]) + a[REACH_Z] <= b[REACH_Z] + CONTACT_M
    AND a[HALF_U] + a[HALF_V] + a[HALF_W] < b[HALF_U] + b[HALF_V] + b[HALF_W]
    AND abs(a[X] - b[X]) + a[REACH_X] <= b[REACH_X] + 2 * CONTACT_M
    AND abs(a[Y] - b[Y]) + a[REACH_Y] <= b[REACH_Y] + 2 * CONTACT_M
  THEN all(pair IN [[box IN [a, b] |
      // include with_axes
    ]] WHERE all(side IN [axis IN [U_X, V_X, W_X] | pair[1][axis..axis + 3] + b[HALF_U + (axis - U_X) / 3]] WHERE
      all(room IN [side[3] - abs((a[X] - b[X]) * side[0] + (a[Y] - b[Y]) * side[1] + (a[Z] - b[Z]) * side[2])] WHERE
        room > 0 AND room + CONTACT_M >= reduce(span = 0.0, own IN [U_X, V_X, W_X] | span + a[HALF_U + (own - U_X) / 3]
          * abs(pair[0][own] * side[0] + pair[0][own + 1] * side[1] + pair[0][own + 2] * side[2])))))
  ELSE false
END
