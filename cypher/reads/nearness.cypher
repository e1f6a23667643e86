// For each clause of each rule: whom it is about, and the reach within which two things must be to break it.
// The reach is null where something other than nearness can.
MATCH (world:World {name: $world})
// include rules
UNWIND [tests IN rule.clauses | head([test IN tests WHERE test.pairwise])] AS test
RETURN rule.name AS rule, rule.labels AS subjects, test.labels AS others,
  CASE WHEN test.seconds IS NULL AND NOT rule.watches_layout THEN test.reach_m +
    // include reach_of_front
  END AS reach_m
