// An expression: the segment from the point `eye` to the point `target` passes through the inside of box b.
// Along each of b's axes the segment is between its faces for one stretch; it is inside where all three overlap.
head([stretch IN [reduce(so_far = [0.0, 1.0], slab IN head([solid IN [box IN [b] |
      // include with_axes
    ] | [axis IN [U_X, V_X, W_X] | [
      (eye[0] - b[X]) * solid[axis] + (eye[1] - b[Y]) * solid[axis + 1] + (eye[2] - b[Z]) * solid[axis + 2],
      (target[0] - eye[0]) * solid[axis] + (target[1] - eye[1]) * solid[axis + 1] + (target[2] - eye[2]) * solid[axis + 2],
      b[HALF_U + (axis - U_X) / 3] + 0.000001]]]) |
    CASE WHEN slab[1] = 0 THEN CASE WHEN abs(slab[0]) < slab[2] THEN so_far ELSE [1.0, 0.0] END
    ELSE head([ends IN [[-slab[0] / slab[1] - slab[2] / abs(slab[1]), -slab[0] / slab[1] + slab[2] / abs(slab[1])]] |
      [CASE WHEN ends[0] > so_far[0] THEN ends[0] ELSE so_far[0] END, CASE WHEN ends[1] < so_far[1] THEN ends[1] ELSE so_far[1] END]])
    END)] |
  // A box around the eye itself, such as the robot that carries the camera, hides nothing.
  0 < stretch[0] < stretch[1]])
