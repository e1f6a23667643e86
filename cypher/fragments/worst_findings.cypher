// finding -> finding: the worst for each rule and pair.
WITH finding ORDER BY finding.violated DESC, finding.badness DESC, finding.subject, finding.explanation
WITH finding.rule AS rule_name, finding.pair AS pair, head(collect(finding)) AS finding
