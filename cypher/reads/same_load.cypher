// include sessions
  AND session.fingerprint = $fingerprint
RETURN session {.*, started: null} AS session ORDER BY session.number DESC LIMIT 1
