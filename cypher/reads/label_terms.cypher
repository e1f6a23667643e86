MATCH (label:Label {world: $world}) USING INDEX SEEK label:Label(world, name) WHERE label.name IS NOT NULL
UNWIND label.terms AS term
RETURN collect(DISTINCT term) AS terms
