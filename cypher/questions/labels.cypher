MATCH (known:Label {world: $world}) USING INDEX known:Label(world, name) WHERE known.name IS NOT NULL
RETURN collect(known.name) AS labels
