// include sessions
WITH session WHERE session.sparse_label IS NOT NULL AND session.first_us <= $end_us AND $start_us <= session.last_us
RETURN DISTINCT session.sparse_label AS label ORDER BY label
