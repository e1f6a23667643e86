// include session
MATCH (frame:Frame {world: $world})
USING INDEX SEEK frame:Frame(world, time_us)
WHERE session.first_us <= frame.time_us <= session.last_us AND frame.session = $session
WITH frame LIMIT $limit
DELETE frame
RETURN count(*) AS deleted
