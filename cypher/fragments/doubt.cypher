// An expression: [slack, bulk, top speed] of `thing`. It may be `slack` from where it was seen: its stated uncertainty,
// and how far it can have gone since. Given as a point, it may reach `bulk` further, by its label's usual size.
head([trait IN [head([i IN range(0, size(rule.trait_labels) - 1) WHERE rule.trait_labels[i] = thing.label])] | [
  coalesce(thing.uncertainty, 0.0) + CASE WHEN thing.hold_us IS NULL OR thing.seen_us >= now_us THEN 0.0
    ELSE CASE WHEN rule.top_speeds[trait] > 0 THEN rule.top_speeds[trait] ELSE CARRIED_SPEED END
      * (now_us - thing.seen_us) / 1000000.0 END,
  CASE WHEN rule.usual_reaches[trait] > 0 AND thing.size[0] + thing.size[1] = 0 THEN rule.usual_reaches[trait] ELSE 0.0 END,
  coalesce(rule.top_speeds[trait], 0.0)]])
