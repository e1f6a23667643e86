// labels (stored labels, or null for all) -> label, count.
// include everything
WITH other.label AS label, count(*) AS count
