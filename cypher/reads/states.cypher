// Of several states that begin and end at one time, `place_in_order` gives the order.
UNWIND $wanted AS wanted
// include states_since
WITH wanted[0] AS id, [state.from_us, state.until_us, state.place_in_order, state.sightings] AS stored ORDER BY stored
RETURN id, collect(stored) AS states
