// An expression: `other` (an entity, a state or a frame row) as a list, in the order of the Entity class.
[other.id, other.label, other.status, other.box[X..Z + 1], other.size, other.rotation, other.facing_deg,
  other.confidence, other.uncertainty,
  CASE WHEN other.last_seen IS NOT NULL OR other.hold_us IS NOT NULL THEN
    // include last_seen_us
  END,
  CASE WHEN NOT other IS :: NODE THEN other.attribute_pairs ELSE [key IN keys(other) WHERE NOT key IN BUILT_IN |
    [CASE WHEN key STARTS WITH 'attribute_' THEN substring(key, 10) ELSE key END, other[key]]] END]
