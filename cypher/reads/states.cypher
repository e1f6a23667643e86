UNWIND $wanted AS wanted
// include states_since
WITH wanted[0] AS id, [state.from_us, state.until_us, state.session, state.sightings] AS stored ORDER BY stored
RETURN id, collect(stored) AS states
