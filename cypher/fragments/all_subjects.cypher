// rule -> other: everything that the rule is about.
WITH *, rule.labels AS labels
// include everything
WITH other WHERE NOT other.label IN rule.excluded
