// $subjects and $others are indexes into $ids. The shortlist of subject i is $others[$starts[i]..$starts[i + 1]].
UNWIND $ids AS id
OPTIONAL MATCH (entity:Entity {world: $world, id: id})
USING INDEX SEEK entity:Entity(world, id)
WITH collect([entity, entity.box, id]) AS things
UNWIND range(0, size($subjects) - 1) AS i
WITH things, i, things[$subjects[i]][0] AS entity WHERE entity IS NOT NULL
CALL (things, i) {
  UNWIND $others[$starts[i]..$starts[i + 1]] AS index
  WITH things[$subjects[i]][1] AS a, things[index][0] AS other, things[index][1] AS b, things[index][2] AS other_id
  WHERE other IS NOT NULL
  // include gap
  WITH
    // include neighbour
    AS neighbour ORDER BY neighbour
  RETURN collect(neighbour) AS neighbours
}
WITH entity, neighbours
// include unlink
// include relate
