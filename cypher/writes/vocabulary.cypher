MATCH (world:World {name: $world})
MERGE (world)-[:SPEAKS]->(vocabulary:Vocabulary)
SET vocabulary.terms = $terms
RETURN COLLECT {
  MATCH (label:Label {world: $world}) USING INDEX SEEK label:Label(world, name) WHERE label.name IS NOT NULL RETURN label.name
} AS labels
