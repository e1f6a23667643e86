// $id -> a: the box of that entity.
WITH *, $id AS wanted_id
CALL (*) {
  // include by_id
  RETURN other.box AS a
}
