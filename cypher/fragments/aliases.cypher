// -> alias: each of the world's.
MATCH (alias:Alias {world: $world})
USING INDEX SEEK alias:Alias(world, id)
WHERE alias.id IS NOT NULL
