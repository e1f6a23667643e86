// The rows of ground.check as one, since each row costs the driver more than finding it did.
// include check_rows
RETURN collect([rule, outcome, entities, measured, explanation]) AS rows
