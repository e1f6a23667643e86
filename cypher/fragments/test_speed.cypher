// An expression: no faster than the limit.
head([speed IN [
    // include speed
  ] | CASE WHEN speed IS NULL THEN [UNKNOWN, null, check.limit, 'the speed of ' + thing.id + ' was not observed']
  ELSE head([margin IN [check.limit - speed[0] + speed[1]] | head([spread IN [2 * speed[1]] | [
    // include graded
    , speed[0], check.limit, 'the speed of ' + thing.id + ' is within its uncertainty of the limit']])]) END])
