// What changed, what had an edge to it, what now should have one, and everything on the move.
// include moment
CALL (world) {
  MATCH (mover:Entity {world: $world}) USING INDEX SEEK mover:Entity(world, hold_us) WHERE mover.hold_us IS NOT NULL
  RETURN mover.id AS id
  UNION
  UNWIND $changed AS id
  MATCH (changed:Entity {world: $world, id: id}) USING INDEX SEEK changed:Entity(world, id)
  UNWIND [(changed)<-[:NEAR|ON|INSIDE]-(other) | other.id] + id AS touched
  RETURN touched AS id
  UNION
  // Where everything has changed, as in a new world, there is nobody else to tell.
  UNWIND CASE WHEN size($changed) < world.entity_count THEN $changed ELSE [] END AS id
  MATCH (changed:Entity {world: $world, id: id}) USING INDEX SEEK changed:Entity(world, id)
  WHERE changed.cell IS NOT NULL AND changed.hold_us IS NULL
  WITH world, changed.box AS a, NEIGHBOUR_REACH_M AS reach, null AS labels
  // include candidates
  WITH other, b, collect(a) AS changed_boxes WHERE NOT other.id IN $changed
  WITH other, b, changed_boxes, [(other)-[near:NEAR]->() | near.distance] AS distances
  WITH other, b, changed_boxes, CASE WHEN size(distances) < NEIGHBOURS THEN NEIGHBOUR_REACH_M
    ELSE reduce(farthest = CONTACT_M, each IN distances | CASE WHEN each > farthest THEN each ELSE farthest END) END AS reach
  UNWIND changed_boxes AS a
  WITH other, a, reach
  // include within_reach
  RETURN other.id AS id
}
RETURN collect(id) AS ids
