// The frames that can hold something in a period, as written, and the labels that people have given to their entities.
MATCH (world:World {name: $world})
CALL (world) {
  MATCH (frame:Frame {world: $world})
  USING INDEX SEEK frame:Frame(world, time_us)
  WHERE $from_us - coalesce(world.longest_hold_us, 0) <= frame.time_us <= $until_us
  WITH frame, frame.entities AS numbers ORDER BY frame.time_us, frame.serial
  RETURN collect([frame.time_us, frame.hold_us, frame.label, frame.reach, numbers, frame.x, frame.y]) AS frames,
    collect(DISTINCT numbers) AS lists
}
CALL (lists) {
  UNWIND lists AS numbers
  UNWIND numbers AS number
  WITH DISTINCT number
  MATCH (entity:Entity {world: $world, number: number})
  USING INDEX SEEK entity:Entity(world, number)
  WHERE entity.corrected_label IS NOT NULL
  RETURN collect([number, entity.corrected_label]) AS corrected
}
RETURN frames, corrected
