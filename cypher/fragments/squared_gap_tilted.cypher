// An expression, for any two boxes: the least distance from one of the 24 edges to the other solid box.
// A view has, for each axis of the solid: the other box's centre, its three half edges, and the solid's half size.
reduce(least = 1e300, view IN head([pair IN [[box IN [a, b] |
    // include with_axes
  ]] | [sides IN [pair, reverse(pair)] | head([solid IN [sides[0]] | head([wire IN [sides[1]] | [axis IN [U_X, V_X, W_X] |
    [(wire[X] - solid[X]) * solid[axis] + (wire[Y] - solid[Y]) * solid[axis + 1] + (wire[Z] - solid[Z]) * solid[axis + 2],
     wire[HALF_U] * (wire[U_X] * solid[axis] + wire[U_Y] * solid[axis + 1] + wire[U_Z] * solid[axis + 2]),
     wire[HALF_V] * (wire[V_X] * solid[axis] + wire[V_Y] * solid[axis + 1] + wire[V_Z] * solid[axis + 2]),
     wire[HALF_W] * (wire[W_X] * solid[axis] + wire[W_Y] * solid[axis + 1] + wire[W_Z] * solid[axis + 2]),
     solid[HALF_U + (axis - U_X) / 3]]]])])]]) |
  // An edge runs along one half edge, and is set off from the centre by plus or minus each of the other two.
  reduce(nearest = least, edge IN [
      [1, 2, 3, 1, 1], [1, 2, 3, -1, -1], [2, 1, 3, 1, -1], [2, 1, 3, -1, 1], [3, 1, 2, 1, 1], [3, 1, 2, -1, -1],
      [1, 2, 3, 1, -1], [1, 2, 3, -1, 1], [2, 1, 3, 1, 1], [2, 1, 3, -1, -1], [3, 1, 2, 1, -1], [3, 1, 2, -1, 1]] |
    CASE WHEN nearest = 0 THEN 0.0 ELSE head([segment IN [[along IN view |
        [along[0] + edge[3] * along[edge[1]] + edge[4] * along[edge[2]], along[edge[0]], along[4]]]] |
      // include nearer_segment
    ]) END))
