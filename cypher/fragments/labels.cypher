// $label -> labels: the stored labels that it names, or null where it is null.
WITH *, toLower(trim($label)) AS term
WITH *, CASE WHEN term IS NOT NULL THEN
  // include labels_of_term
END AS labels
