// include sessions
  AND session.fingerprint = $fingerprint
WITH session ORDER BY session.number DESC LIMIT 1
RETURN session {.*, started: null, newer_layout: EXISTS {
  MATCH (later:Session {world: $world}) USING INDEX SEEK later:Session(world, number)
  WHERE later.number > session.number AND later.has_layout
}} AS session
