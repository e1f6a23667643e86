// include moment
WITH *, null AS labels
// include everything
WITH other WHERE other.hold_us IS NOT NULL OR NOT other.from_us <= $other_us < coalesce(other.until_us, FOREVER_US)
RETURN other.id AS id, other.label AS label, other.box[X..Z + 1] AS centre ORDER BY id
