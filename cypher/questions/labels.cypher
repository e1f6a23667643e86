MATCH (known:Label {world: $world}) USING INDEX SEEK known:Label(world, name) WHERE known.name IS NOT NULL
RETURN collect(known.name) AS labels
