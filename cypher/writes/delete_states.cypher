UNWIND $wanted AS wanted
// include states_since
DELETE state
