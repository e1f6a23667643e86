// An expression: the value of a test that has `margin` to spare at best, and `margin - spread` at worst.
CASE WHEN margin - spread >= -ROUNDING_M THEN PASSED WHEN margin < -ROUNDING_M THEN VIOLATED ELSE UNKNOWN END
