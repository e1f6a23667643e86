// subject, test -> a (the box to search around, or null where it cannot be had) and `looseness` (how far it may be off).
WITH *, head([box IN [subject.box] |
  // include with_axes
]) AS body
WITH *, CASE size(subject.box) WHEN UPRIGHT_SLOTS THEN body[HALF_U..U_Y + 1]
  ELSE [body[REACH_X], body[REACH_Y], body[REACH_Z], 1.0, 0.0] END AS upright
// A volume is [x, y, bottom, top, half depth, half width, cosine, sine], and stops just short of what only touches it.
WITH *, CASE
  WHEN test.kind = 'count' THEN head([zone IN test.zones | [(zone.x_low + zone.x_high) / 2, (zone.y_low + zone.y_high) / 2,
    -TALL_M, TALL_M, (zone.x_high - zone.x_low) / 2, (zone.y_high - zone.y_low) / 2, 1.0, 0.0]])
  WHEN test.on_floor_plan THEN [body[X], body[Y], -TALL_M, TALL_M, upright[0], upright[1], upright[3], upright[4]]
  WHEN test.side = 'in front' THEN head([ahead IN [facing IN [subject.facing_deg] WHERE facing IS NOT NULL |
      [cos(radians(facing)), sin(radians(facing))]] |
    head([half IN [[way IN [ahead, [-ahead[1], ahead[0]]] | reduce(span = 0.0, axis IN [U_X, V_X, W_X] |
        span + body[HALF_U + (axis - U_X) / 3] * abs(body[axis] * way[0] + body[axis + 1] * way[1]))]] | [
      body[X] + ahead[0] * (half[0] + test.limit / 2), body[Y] + ahead[1] * (half[0] + test.limit / 2), -TOUCHING_M,
      CASE WHEN test.height > body[Z] + body[REACH_Z] THEN test.height ELSE body[Z] + body[REACH_Z] END - TOUCHING_M,
      test.limit / 2 - TOUCHING_M, CASE WHEN test.width / 2 > half[1] THEN test.width / 2 ELSE half[1] END - TOUCHING_M,
      ahead[0], ahead[1]]])])
  WHEN test.side IS NOT NULL AND upright[0] > TOUCHING_M AND upright[1] > TOUCHING_M THEN [body[X], body[Y]] + CASE test.side
      WHEN 'above' THEN [body[Z] + body[REACH_Z] + TOUCHING_M, body[Z] + body[REACH_Z] + test.limit - TOUCHING_M]
      ELSE [body[Z] - body[REACH_Z] - test.limit + TOUCHING_M, body[Z] - body[REACH_Z] - TOUCHING_M]
    END + [upright[0] - TOUCHING_M, upright[1] - TOUCHING_M, upright[3], upright[4]]
END AS volume
WITH *, CASE
  WHEN volume IS NOT NULL THEN [volume[0], volume[1], (volume[2] + volume[3]) / 2,
    abs(volume[6]) * volume[4] + abs(volume[7]) * volume[5], abs(volume[7]) * volume[4] + abs(volume[6]) * volume[5],
    (volume[3] - volume[2]) / 2, volume[4], volume[5], (volume[3] - volume[2]) / 2, volume[6], volume[7]]
  WHEN test.side IS NULL THEN subject.box
END AS a,
  // The footprint of a tilted box is taken to be its bounds, which may be this much too large.
  CASE WHEN size(subject.box) > UPRIGHT_SLOTS AND (test.on_floor_plan OR test.side IN ['above', 'under'])
    THEN sqrt(body[REACH_X] ^ 2 + body[REACH_Y] ^ 2) ELSE 0.0 END AS looseness
