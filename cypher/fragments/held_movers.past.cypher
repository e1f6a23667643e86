// world, now_us -> movers: the frame and row that last saw each moving thing still held at that time.
CALL (now_us) {
  MATCH (look:Look {world: $world, complete: true})
  USING INDEX SEEK look:Look(world, complete, until_us)
  WHERE look.until_us <= now_us
  WITH look ORDER BY look.world DESC, look.complete DESC, look.until_us DESC LIMIT 1
  RETURN coalesce(max(look.from_us), DAWN_US) AS complete_since_us
}
CALL (world, now_us, complete_since_us) {
  MATCH (frame:Frame {world: $world})
  USING INDEX SEEK frame:Frame(world, time_us)
  WHERE now_us - coalesce(world.longest_hold_us, 0) <= frame.time_us <= now_us
  WITH frame ORDER BY frame.time_us DESC, frame.serial DESC
  // Frames in a row mostly list the same things, and only the newest of those need be unpacked.
  WITH frame.entities AS numbers, head(collect(frame)) AS frame
  WITH * ORDER BY frame.time_us DESC, frame.serial DESC
  WITH *, frame.x AS xs, frame.y AS ys, frame.reach AS frame_reach,
    frame.time_us + frame.hold_us >= now_us AND frame.time_us >= complete_since_us AS held
  UNWIND range(size(numbers) - 1, 0, -1) AS row
  WITH numbers[row] AS number, head(collect([held, frame, row, xs[row], ys[row], frame_reach])) AS newest
  WHERE newest[0]
  RETURN collect({number: number, frame: newest[1], row: newest[2], x: newest[3], y: newest[4], reach: newest[5]})
    AS movers
}
