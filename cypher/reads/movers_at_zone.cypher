// One page of the rows of the movers that come within $care of a zone's bounds in it, and of those in $followed.
// A page ends with a whole time, last_us, which is null on the last page.
MATCH (zone:Zone {world: $world, name: $zone}) USING INDEX SEEK zone:Zone(world, name)
// include labels
CALL () {
  MATCH (frame:Frame {world: $world}) USING INDEX SEEK frame:Frame(world, time_us)
  WHERE $from_us <= frame.time_us <= $until_us
  WITH frame.world AS world, frame.time_us AS time_us ORDER BY world, time_us SKIP $page LIMIT 1
  RETURN max(time_us) AS last_us
}
CALL (last_us) {
  MATCH (frame:Frame {world: $world}) USING INDEX SEEK frame:Frame(world, time_us)
  WHERE $from_us <= frame.time_us <= coalesce(last_us, $until_us)
  RETURN collect(frame) AS frames
}
CALL (zone, frames) {
  UNWIND frames AS frame
  WITH frame.entities AS numbers, frame.x AS xs, frame.y AS ys,
    [zone.x_low - $care, zone.x_high + $care, zone.y_low - $care, zone.y_high + $care] AS bounds
  UNWIND [row IN range(0, size(numbers) - 1)
    WHERE bounds[0] <= xs[row] <= bounds[1] AND bounds[2] <= ys[row] <= bounds[3] | numbers[row]] AS number
  RETURN collect(DISTINCT number) AS nearby
}
CALL (nearby) {
  CALL (nearby) {
    MATCH (entity:Entity {world: $world}) USING INDEX SEEK entity:Entity(world, number) WHERE entity.number IN nearby
    RETURN entity
    UNION
    MATCH (entity:Entity {world: $world}) USING INDEX SEEK entity:Entity(world, id) WHERE entity.id IN $followed
    RETURN entity
  }
  WITH entity WHERE entity.number IS NOT NULL AND ($id IS NULL OR entity.id = $id)
  RETURN collect(entity.number) AS wanted
}
CALL (zone, labels, frames, wanted) {
  UNWIND frames AS frame
  WITH frame, frame.entities AS numbers
  UNWIND [row IN range(0, size(numbers) - 1) WHERE numbers[row] IN wanted] AS row
  MATCH (entity:Entity {world: $world, number: numbers[row]}) USING INDEX SEEK entity:Entity(world, number)
  // include frame_row
  WITH frame, other, box, $care AS care WHERE labels IS NULL OR other.label IN labels
  WITH [frame.time_us, frame.time_us, frame.time_us + frame.hold_us, false, other.id, other.label, other.uncertainty] +
    // include zone_fix
    AS fix ORDER BY frame.time_us, frame.serial
  RETURN collect(fix) AS fixes
}
RETURN fixes, last_us
