// Rows end with the state's period.
UNWIND $rows AS row
// include placed
WITH *, row[3] AS period
// include create_state
// include widen_grid
