// An expression, for two footprints at an angle. They overlap unless one of their four axes parts them,
// and otherwise a corner of one is among the two nearest points.
head([a_at IN [[-b_u * cosine - b_v * sine, b_u * sine - b_v * cosine]] | CASE
  WHEN apart_u <= 0 AND apart_v <= 0
    AND abs(a_at[0]) <= b[HALF_U] + abs(cosine) * a[HALF_U] + abs(sine) * a[HALF_V]
    AND abs(a_at[1]) <= b[HALF_V] + abs(sine) * a[HALF_U] + abs(cosine) * a[HALF_V]
  THEN 0.0
  ELSE reduce(least = 1e300, corner IN [[1, 1], [1, -1], [-1, 1], [-1, -1]] |
    reduce(nearer = least, squared IN [beyond IN [
        [abs(b_u + corner[0] * b[HALF_U] * cosine - corner[1] * b[HALF_V] * sine) - a[HALF_U],
         abs(b_v + corner[0] * b[HALF_U] * sine + corner[1] * b[HALF_V] * cosine) - a[HALF_V]],
        [abs(a_at[0] + corner[0] * a[HALF_U] * cosine + corner[1] * a[HALF_V] * sine) - b[HALF_U],
         abs(a_at[1] - corner[0] * a[HALF_U] * sine + corner[1] * a[HALF_V] * cosine) - b[HALF_V]]] |
      CASE WHEN beyond[0] > 0 THEN beyond[0] * beyond[0] ELSE 0.0 END
        + CASE WHEN beyond[1] > 0 THEN beyond[1] * beyond[1] ELSE 0.0 END] |
    CASE WHEN squared < nearer THEN squared ELSE nearer END))
END])
