// Returns what the world's clock, first layout and last complete look are without it.
CALL () {
  // include session
  DETACH DELETE session
}
CALL () {
  // include sessions
  RETURN max(session.last_us) AS clock_us, min(CASE WHEN session.has_layout THEN session.number END) AS first_layout
}
CALL () {
  MATCH (look:Look {world: $world, complete: true})
  USING INDEX SEEK look:Look(world, complete, until_us)
  WHERE look.until_us IS NOT NULL
  RETURN max(look.from_us) AS complete_since_us
}
RETURN clock_us, first_layout, complete_since_us
