// For each of $ids, [gap, id, rests on it, lies inside it] of the things that it should have an edge to.
// A still thing is linked only to still things, so that passers-by do not keep rewriting its edges.
// include moment
UNWIND $ids AS id
MATCH (entity:Entity {world: $world, id: id})
USING INDEX SEEK entity:Entity(world, id)
CALL (world, entity) {
  UNWIND CASE WHEN entity.cell IS NULL THEN [] ELSE [1.0, 3.0, NEIGHBOUR_REACH_M] END AS reach
  CALL (world, entity, reach) {
    WITH entity.box AS a, null AS labels, entity.hold_us IS NOT NULL AS moves
    // include candidates
    WITH * WHERE other <> entity AND (moves OR other.hold_us IS NULL)
    // include gap
    WITH other, other.id AS other_id, a, b, gap WHERE gap <= reach
    WITH
      // include neighbour
      AS neighbour ORDER BY neighbour
    RETURN collect(neighbour) AS found
  }
  WITH found WHERE size(found) >= NEIGHBOURS OR reach = NEIGHBOUR_REACH_M
  WITH found LIMIT 1
  RETURN coalesce(head(collect(found)), []) AS neighbours
}
WITH id, neighbours[..NEIGHBOURS] + [each IN neighbours[NEIGHBOURS..] WHERE each[3] OR each[4]] AS linked
RETURN collect([id, [each IN linked | [each[0], each[1], each[3], each[4]]]]) AS rows
