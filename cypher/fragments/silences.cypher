// -> silence: {key, ids, labels, reason} for each tag that is lost, and each live source that has stopped or lags too far.
CALL (world, now_us, movers) {
  MATCH (tagged:Entity {world: $world, must_report: true})
  USING INDEX SEEK tagged:Entity(world, must_report)
  WHERE tagged.first_frame_us <= now_us AND CASE WHEN $at IS NULL OR tagged.last_frame_us <= now_us
    THEN tagged.status = 'lost' AND NOT coalesce(tagged.seen_us < world.complete_since_us <= now_us, false) ELSE true END
  CALL (now_us, movers, tagged) {
    WITH tagged.id AS wanted_id
    // include by_id
    RETURN count(other) AS present
  }
  WITH tagged WHERE present = 0
  RETURN {key: 'tag ' + tagged.id, ids: [tagged.id], labels: [tagged.label],
    reason: 'the tag of ' + tagged.id + ' has gone silent'} AS silence
  UNION ALL
  MATCH (session:Session {world: $world})
  USING INDEX SEEK session:Session(world, silence_us)
  WHERE session.silence_us IS NOT NULL AND $at IS NULL
  WITH session, session.heard_us + session.silence_us < timestamp() * 1000 AS is_silent
  WHERE is_silent OR session.lag_us IS NOT NULL
  RETURN {key: 'source ' + session.source, ids: [], labels: session.labels,
    reason: 'the live source "' + session.source + '" ' + CASE
      WHEN is_silent THEN 'has been silent since ' + toString(datetime.fromepoch(session.heard_us / 1000000, 0))
      ELSE 'is ' + toString(round(session.lag_us / 1000000.0, 1)) + ' s behind the newest time in the world, which is more than '
        + 'its hold. Check the clocks of the sources, or give it a longer hold' END} AS silence
}
