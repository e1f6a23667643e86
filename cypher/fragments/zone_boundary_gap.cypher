// An expression: the gap on the floor plan from the sides of `zone` to the footprint of `box`, shrunk by `inset` all round.
head([footprint IN [CASE size(box) WHEN UPRIGHT_SLOTS THEN [box[U_X], box[U_Y], box[HALF_U], box[HALF_V]]
    ELSE [1.0, 0.0, box[REACH_X], box[REACH_Y]] END] | head([edges IN [zone.edges] |
  sqrt(reduce(nearest = 1e300, i IN range(0, size(edges) - 4, 4) | head([segment IN [[axis IN [
      [footprint[0], footprint[1], footprint[2]], [-footprint[1], footprint[0], footprint[3]]] | [
      ((edges[i] + edges[i + 2]) / 2 - box[X]) * axis[0] + ((edges[i + 1] + edges[i + 3]) / 2 - box[Y]) * axis[1],
      (edges[i + 2] - edges[i]) / 2 * axis[0] + (edges[i + 3] - edges[i + 1]) / 2 * axis[1],
      axis[2] - inset]]] |
    // include nearer_segment
  ])))])])
