// centre, extent (length, width, height), q (a unit quaternion) -> box, laid out as in constants.toml.
WITH *, [extent[0] / 2.0, extent[1] / 2.0, extent[2] / 2.0] AS half,
  [1.0 - 2 * (q[2] * q[2] + q[3] * q[3]), 2.0 * (q[1] * q[2] + q[0] * q[3]), 2.0 * (q[1] * q[3] - q[0] * q[2])] AS u
WITH *, CASE
  WHEN q[1] = 0 AND q[2] = 0 THEN [
    centre[0], centre[1], centre[2],
    abs(u[0]) * half[0] + abs(u[1]) * half[1], abs(u[1]) * half[0] + abs(u[0]) * half[1], half[2],
    half[0], half[1], half[2], u[0], u[1]]
  ELSE head([axes IN [u + [
      2.0 * (q[1] * q[2] - q[0] * q[3]), 1.0 - 2 * (q[1] * q[1] + q[3] * q[3]), 2.0 * (q[2] * q[3] + q[0] * q[1]),
      2.0 * (q[1] * q[3] + q[0] * q[2]), 2.0 * (q[2] * q[3] - q[0] * q[1]), 1.0 - 2 * (q[1] * q[1] + q[2] * q[2])]] |
    centre + [i IN [0, 1, 2] | abs(axes[i]) * half[0] + abs(axes[3 + i]) * half[1] + abs(axes[6 + i]) * half[2]]
      + half + axes])
END AS box
