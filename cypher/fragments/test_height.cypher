// An expression: its top is no higher than the limit ('height'), or its underside no lower ('headroom').
head([height IN [thing.box[Z] + CASE check.kind WHEN 'height' THEN 1 ELSE -1 END * thing.box[REACH_Z]] |
  head([margin IN [CASE check.kind WHEN 'height' THEN check.limit - height ELSE height - check.limit END
      + coalesce(thing.uncertainty, 0.0)] |
    head([spread IN [CASE WHEN thing.box[REACH_Z] = 0 AND check.kind = 'height' THEN TALL_M
        ELSE 2 * coalesce(thing.uncertainty, 0.0) END] | [
      // include graded
      , height, check.limit, CASE WHEN spread = TALL_M THEN 'the height of ' + thing.id + ' is not known' END]])])])
