// Rows end with the entity's own properties. They are set in one step, so that unchanged ones are not rewritten.
UNWIND $rows AS row
// include placed
WITH *, row[3] AS own
MATCH (entity:Entity {world: $world, id: stated.id})
USING INDEX entity:Entity(world, id)
SET entity = properties {
  .*, vacated_cell: CASE WHEN stated.status = 'absent' THEN cell END, hold_us: own.hold_us, velocity: own.velocity,
  number: own.number, first_frame_us: own.first_frame_us, last_frame_us: own.last_frame_us,
  moving_since_us: own.moving_since_us, corrected_label: own.corrected_label, standing: own.standing,
  carrying: own.carrying
}
WITH entity, level, footprint, stated.status AS status
CALL (entity, status) {
  WITH entity WHERE status = 'lost'
  MATCH (entity)-[edge:NEAR|ON|INSIDE]->()
  DELETE edge
}
// include widen_grid
