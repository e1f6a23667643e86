// An expression: `parts` with the blanks filled in from subject, party and result. Figures are in the rule's own unit.
reduce(text = '', part IN parts | text + CASE
  WHEN part = '{subject}' THEN subject.id
  WHEN part = '{other}' THEN coalesce(result[4].id, 'anything')
  WHEN part = '{detail}' THEN coalesce(result[DETAIL], '')
  WHEN part IN ['{measured}', '{required}'] THEN head([figure IN [result[CASE part WHEN '{measured}' THEN MEASURED ELSE REQUIRED END] / test.unit_size] |
    CASE WHEN test.unit IS NULL THEN toString(toInteger(figure))
      ELSE toString(round(figure, CASE WHEN abs(result[MEASURED] - result[REQUIRED]) < 0.01 * test.unit_size THEN 4 ELSE 2 END))
        + ' ' + test.unit END])
  ELSE part END)
