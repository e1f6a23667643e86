// An expression: how far the centre of `box` is inside `zone` on the floor plan; negative outside, or at another height.
// Further outside than `care`, it is only known to be at least that far. `edges` holds x, y, x, y for each side of each ring.
CASE
  WHEN box[Z] + box[REACH_Z] < zone.z_low OR box[Z] - box[REACH_Z] > zone.z_high
    OR box[X] < zone.x_low - care OR box[X] > zone.x_high + care
    OR box[Y] < zone.y_low - care OR box[Y] > zone.y_high + care
  THEN -1e9
  ELSE head([sides IN head([edges IN [zone.edges] | [[i IN range(0, size(edges) - 4, 4) |
      [edges[i] - box[X], edges[i + 1] - box[Y], edges[i + 2] - edges[i], edges[i + 3] - edges[i + 1], edges[i + 3] - box[Y]]]]]) |
    // It is inside if a ray towards +x crosses an odd number of sides. Adding 0.0 turns -0.0, which compares as less, into 0.0.
    0.0 + (2 * (size([s IN sides WHERE (s[1] > 0) <> (s[4] > 0) AND s[0] - s[1] * s[2] / s[3] > 0]) % 2) - 1)
    * floor(0.5 + GAP_STEPS_PER_M * sqrt(reduce(least = 1e300, squared IN [s IN sides |
        head([t IN [along IN [-(s[0] * s[2] + s[1] * s[3]) / (s[2] * s[2] + s[3] * s[3])] |
            CASE WHEN along < 0 THEN 0.0 WHEN along > 1 THEN 1.0 ELSE along END] |
          (s[0] + t * s[2]) ^ 2 + (s[1] + t * s[3]) ^ 2])] |
      CASE WHEN squared < least THEN squared ELSE least END))) / GAP_STEPS_PER_M])
END
