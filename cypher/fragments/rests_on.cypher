// An expression: a touches b, with its underside at b's top and its centre over b.
CASE WHEN gap <= CONTACT_M AND a[Z] >= b[Z] + b[REACH_Z] AND a[Z] > b[Z]
    AND a[Z] - a[REACH_Z] >= b[Z] + b[REACH_Z] - SINKING_M AND a[Z] - a[REACH_Z] >= b[Z] - b[REACH_Z] / 2
    AND b[REACH_X] * b[REACH_Y] > 0
  THEN all(base IN [box IN [b] |
      // include with_axes
    ] WHERE all(axis IN [U_X, V_X, W_X] WHERE
      abs((a[X] - b[X]) * base[axis] + (a[Y] - b[Y]) * base[axis + 1]) <= base[HALF_U + (axis - U_X) / 3] + 0.001))
  ELSE false
END
