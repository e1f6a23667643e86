// labels (stored labels, or null for all) -> other: everything present.
// include present
