// An expression: the lesser of `nearest` and the squared distance from a segment to a box at the origin.
// For each axis, `segment` has [middle, half run, the box's half size]; its points are middle + t * run, for t in -1..1.
CASE
  WHEN nearest <= reduce(bound = 0.0, beyond IN [s IN segment | abs(s[0]) - abs(s[1]) - s[2]] |
    CASE WHEN beyond > 0 THEN bound + beyond * beyond ELSE bound END)
  THEN nearest
  // The squared distance is convex in t, and its slope is linear between the knots at which the segment crosses a
  // face's plane. So narrow a bracket [t, slope, t, slope] knot by knot, and interpolate to where the slope is 0.
  ELSE head([bracket IN [reduce(so_far = [-1.0, 0.0, 1.0, 0.0], knot IN [-1.0, 1.0]
        + [s IN segment WHERE s[1] <> 0 | (s[2] - s[0]) / s[1]] + [s IN segment WHERE s[1] <> 0 | (-s[2] - s[0]) / s[1]] |
      CASE WHEN knot < so_far[0] OR knot > so_far[2] THEN so_far ELSE head([slope IN [reduce(total = 0.0, s IN segment |
          total + s[1] * CASE WHEN s[0] + knot * s[1] > s[2] THEN s[0] + knot * s[1] - s[2]
                              WHEN s[0] + knot * s[1] < -s[2] THEN s[0] + knot * s[1] + s[2] ELSE 0.0 END)] |
        CASE WHEN slope <= 0 THEN [knot, slope, so_far[2], so_far[3]] ELSE [so_far[0], so_far[1], knot, slope] END]) END)] |
    head([t IN [CASE WHEN bracket[3] > bracket[1]
        THEN bracket[0] - bracket[1] * (bracket[2] - bracket[0]) / (bracket[3] - bracket[1]) ELSE bracket[0] END] |
      head([squared IN [reduce(total = 0.0, beyond IN [s IN segment | abs(s[0] + t * s[1]) - s[2]] |
          CASE WHEN beyond > 0 THEN total + beyond * beyond ELSE total END)] |
        CASE WHEN squared < nearest THEN squared ELSE nearest END])])])
END
