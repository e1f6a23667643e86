// name, names -> hint: a sentence with those of `names` that share most pairs of letters with `name`, or ''.
CALL (name, names) {
  WITH '^' + toLower(left(name, 256)) + '$' AS wanted
  WITH wanted, [i IN range(0, size(wanted) - 2) | substring(wanted, i, 2)] AS pairs
  UNWIND names AS candidate
  WITH DISTINCT wanted, pairs, candidate, '^' + toLower(candidate) + '$' AS known
  // Counted both ways, or a short name that holds a repeated pair once would beat the name that was meant.
  WITH candidate, 1.0 * (size([pair IN pairs WHERE known CONTAINS pair])
    + size([i IN range(0, size(known) - 2) WHERE wanted CONTAINS substring(known, i, 2)]))
    / (size(pairs) + size(known) - 1) AS likeness
  WHERE likeness >= 0.3
  WITH candidate ORDER BY likeness DESC, candidate LIMIT 3
  WITH collect('"' + candidate + '"') AS best
  RETURN CASE size(best) WHEN 0 THEN ''
    ELSE ' Did you mean ' + reduce(text = head(best), next IN tail(best) | text + ' or ' + next) + '?' END AS hint
}
