// An expression: the attribute `key` of `thing`, or null.
CASE WHEN thing IS :: NODE THEN thing[CASE WHEN key IN BUILT_IN OR key STARTS WITH 'attribute_' THEN 'attribute_' + key ELSE key END]
  ELSE head([pair IN properties(thing).attribute_pairs WHERE pair[0] = key | pair[1]]) END
