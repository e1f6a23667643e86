// Gives a row if the source is watched for silence, which is done through its newest session only.
// include session
WITH session, session.silence_us IS NULL AS is_new WHERE $starts_watch OR session.silence_us IS NOT NULL
SET session.heard_us = $now_us, session.silence_us = $silence_us, session.lag_us = $lag_us,
  session.labels = coalesce(session.labels, []) + [label IN $labels WHERE NOT label IN coalesce(session.labels, [])]
WITH session, is_new
CALL (session, is_new) {
  WITH session WHERE is_new
  MATCH (earlier:Session {world: $world}) USING INDEX SEEK earlier:Session(world, silence_us)
  WHERE earlier.silence_us IS NOT NULL AND earlier.source = session.source AND earlier <> session
  REMOVE earlier.silence_us
}
RETURN true AS watched
