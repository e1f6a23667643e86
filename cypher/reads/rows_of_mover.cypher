// One page of an entity's rows. A page ends with a whole time, last_us, which is null on the last page.
CALL () {
  MATCH (frame:Frame {world: $world})
  USING INDEX SEEK frame:Frame(world, time_us)
  WHERE $from_us <= frame.time_us <= $until_us
  WITH frame.world AS world, frame.time_us AS time_us ORDER BY world, time_us SKIP $page LIMIT 1
  RETURN max(time_us) AS last_us
}
CALL (last_us) {
  WITH $number AS number, $from_us AS from_us, coalesce(last_us, $until_us) AS until_us
  // include frames_of_mover
  WITH frame, number ORDER BY frame.time_us, frame.serial
  // include row_cells
  RETURN collect(cells) AS rows
}
RETURN rows, last_us
