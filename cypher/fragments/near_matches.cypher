// name, names -> hint: a sentence with those of `names` that share most pairs of letters with `name`, or ''.
CALL (name, names) {
  WITH '^' + toLower(left(name, 256)) + '$' AS wanted
  WITH wanted, [i IN range(0, size(wanted) - 2) | substring(wanted, i, 2)] AS pairs
  UNWIND names AS candidate
  WITH DISTINCT candidate, 2.0 * size([pair IN pairs WHERE '^' + toLower(candidate) + '$' CONTAINS pair])
    / (size(pairs) + size(candidate) + 1) AS likeness
  WHERE likeness >= 0.3
  WITH candidate ORDER BY likeness DESC, candidate LIMIT 3
  WITH collect('"' + candidate + '"') AS best
  RETURN CASE size(best) WHEN 0 THEN ''
    ELSE ' Did you mean ' + reduce(text = head(best), next IN tail(best) | text + ' or ' + next) + '?' END AS hint
}
