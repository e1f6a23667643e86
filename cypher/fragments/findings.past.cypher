// -> finding: worked out afresh.
WITH *, null AS wanted
// include rule_context
// include rules
CALL (now_us, movers, rule) {
  // include all_subjects
  RETURN other AS subject
}
CALL (world, now_us, movers, layout_us, oldest_s, rule, subject) {
  // include evaluate
  RETURN finding
}
// include worst_findings
