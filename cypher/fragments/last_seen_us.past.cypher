// An expression: when `other` had last been seen by $at. A state that was seen more than once lists the times.
CASE WHEN other.sighted_us IS NULL THEN other.seen_us ELSE head([asked_us IN [
  // include at_us
] | last([us IN other.sighted_us WHERE us <= asked_us])]) END
