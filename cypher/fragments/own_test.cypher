// An expression: the result of `check`, a test of one thing by itself, on `thing` with its `doubt`.
head([result IN [CASE
  WHEN check.kind = 'have' THEN
    // include test_have
  WHEN check.kind = 'speed' THEN
    // include test_speed if places_or_speeds
  WHEN check.kind IN ['inside', 'outside'] THEN
    // include test_zone if places_or_speeds
  WHEN check.kind IN ['height', 'headroom'] THEN
    // include test_height if places_or_speeds
END] | [CASE WHEN check.negated THEN PASSED - result[VALUE] ELSE result[VALUE] END, result[MEASURED], result[REQUIRED],
  CASE WHEN result[VALUE] = UNKNOWN THEN coalesce(result[DETAIL],
    // include why_in_doubt
  ) ELSE result[DETAIL] END]])
