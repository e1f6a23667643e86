// ground.check(world :: STRING, at = null :: ANY) :: (rule :: STRING, outcome :: STRING, entities :: LIST<STRING>, measured :: FLOAT, explanation :: STRING)
// What breaks a rule ('violated'), and what cannot be told ('unknown'). A pass gives no row.
// include check_rows
RETURN rule, outcome, entities, measured, explanation
