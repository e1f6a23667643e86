// a, b (boxes) -> gap: the least distance between their surfaces, or 0 where they touch or overlap.
// For upright boxes: b's centre and heading in a's frame, then how far apart they are along each of a's axes.
WITH *, (b[X] - a[X]) * a[U_X] + (b[Y] - a[Y]) * a[U_Y] AS b_u, (b[Y] - a[Y]) * a[U_X] - (b[X] - a[X]) * a[U_Y] AS b_v,
  a[U_X] * b[U_X] + a[U_Y] * b[U_Y] AS cosine, a[U_X] * b[U_Y] - a[U_Y] * b[U_X] AS sine
WITH *, abs(b_u) - a[HALF_U] - abs(cosine) * b[HALF_U] - abs(sine) * b[HALF_V] AS apart_u,
  abs(b_v) - a[HALF_V] - abs(sine) * b[HALF_U] - abs(cosine) * b[HALF_V] AS apart_v,
  abs(b[Z] - a[Z]) - a[HALF_W] - b[HALF_W] AS apart_z
WITH *, floor(0.5 + GAP_STEPS_PER_M * sqrt(CASE
  WHEN size(a) + size(b) > 2 * UPRIGHT_SLOTS THEN
    // include squared_gap_tilted
  ELSE CASE WHEN apart_z > 0 THEN apart_z * apart_z ELSE 0.0 END + CASE
    WHEN abs(cosine * sine) < 1e-13 THEN
      CASE WHEN apart_u > 0 THEN apart_u * apart_u ELSE 0.0 END + CASE WHEN apart_v > 0 THEN apart_v * apart_v ELSE 0.0 END
    ELSE
      // include squared_gap_turned
  END
END)) / GAP_STEPS_PER_M AS gap
