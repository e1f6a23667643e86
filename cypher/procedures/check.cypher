// ground.check(world :: STRING, at = null :: ANY) :: (rule :: STRING, outcome :: STRING, entities :: LIST<STRING>, measured :: FLOAT, explanation :: STRING)
// What breaks a rule ('violated'), and what cannot be told ('unknown'). A pass gives no row.
// include moment
MATCH (rule:Rule {world: $world}) USING INDEX rule:Rule(world, name) WHERE rule.name IS NOT NULL
WITH *, head([term IN [rule.every] |
  // include labels_of_term
]) AS subject_labels, head([term IN [rule.from] |
  // include labels_of_term
]) AS other_labels
CALL (*) {
  WITH *, subject_labels AS labels
  // include everything
  RETURN other AS subject
}
WITH *, subject.box AS a, rule.limit AS reach, other_labels AS labels
// include candidates
// include gap
WITH * WHERE other.id <> subject.id AND gap < rule.limit AND (subject.id < other.id OR NOT (other.label IN subject_labels AND subject.label IN other_labels))
RETURN rule.name AS rule, 'violated' AS outcome, [subject.id, other.id] AS entities, gap AS measured, '' AS explanation
ORDER BY rule, entities
