// An expression: the stored labels that `term` names, through synonyms and children too.
COLLECT {
  MATCH (known:Label {world: $world})
  USING INDEX SEEK known:Label(world, name)
  WHERE known.name IS NOT NULL AND term IN known.terms
  RETURN known.name
}
