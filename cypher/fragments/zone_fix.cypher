// An expression: where `box` stands in relation to `zone`, as x, y and depth.
[box[X], box[Y],
  // include zone_depth
]
