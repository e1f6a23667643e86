// An expression. Booleans compare as 0 and 1, and text in any letter case. A value of the wrong sort is unknown.
head([found IN [key IN [check.key] |
    // include attribute
  ] | head([number IN [CASE WHEN found IS :: STRING THEN null WHEN found IS :: BOOLEAN THEN toFloat(toIntegerOrNull(found))
    ELSE toFloatOrNull(found) END] | CASE
  WHEN found IS NULL THEN [UNKNOWN, null, null, check.key + ' was not observed on ' + thing.id]
  WHEN check.ends_a_table AND number > check.high THEN
    [UNKNOWN, null, null, check.key + ' of ' + thing.id + ' is ' + toStringOrNull(found) + ', which is past the end of the table']
  WHEN number IS NULL AND check.texts <> [] THEN
    [CASE WHEN toLower(toStringOrNull(found)) IN check.texts THEN PASSED ELSE VIOLATED END, null, null, toStringOrNull(found)]
  WHEN number IS NOT NULL AND (check.numbers <> [] OR check.low IS NOT NULL) THEN
    [CASE WHEN number IN check.numbers OR check.low <= number <= check.high THEN PASSED ELSE VIOLATED END, null, null,
      toStringOrNull(found)]
  ELSE [UNKNOWN, null, null, check.key + ' of ' + thing.id + ' is "' + toStringOrNull(found) + '", which cannot be compared']
END])])
