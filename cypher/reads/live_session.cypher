// include sessions
  AND session.kind = $kind AND session.source = $source AND coalesce(session.run, '') = coalesce($run, '')
WITH session ORDER BY session.world DESC, session.number DESC LIMIT 1
WITH session WHERE session.active_us >= $active_since_us
RETURN session.number AS number
