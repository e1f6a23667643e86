// mover (one of `movers`), now_us -> other, unless it had been put down or laid out by then.
MATCH (entity:Entity {world: $world, number: mover.number})
USING INDEX SEEK entity:Entity(world, number)
WHERE entity.standing IS NULL OR NOT coalesce(entity.from_us <= now_us, false) AND NOT EXISTS {
  MATCH (state:State {world: $world, id: entity.id})
  USING INDEX SEEK state:State(world, id, until_us)
  WHERE state.until_us > now_us AND state.from_us <= now_us AND state.status <> 'moving'
}
WITH entity, mover.frame AS frame, mover.row AS row
// include frame_row
