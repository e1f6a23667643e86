// The still things that rest on or lie inside any of these.
// include moment
UNWIND $ids AS wanted_id
CALL (*) {
  // include by_id
  RETURN other.box AS a
}
WITH *, CONTACT_M AS reach, null AS labels
// include candidates
WITH other, a AS b, b AS a WHERE other.hold_us IS NULL
// include gap
WITH other WHERE
  // include rests_on
  OR
  // include lies_inside
RETURN DISTINCT other.id AS id ORDER BY id
