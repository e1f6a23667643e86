// An expression: whether `selector` (a rule or a test) takes in `thing`, which has one of its labels, as a test's result.
CASE WHEN thing.label IN selector.vague THEN [UNKNOWN, null, null,
  thing.id + ' is labelled "' + thing.label + '", which does not say whether "'
  + selector.vague_words[head([place IN range(0, size(selector.vague) - 1) WHERE selector.vague[place] = thing.label])]
  + '" fits'] ELSE [PASSED] END
