MATCH (alias:Alias {world: $world, id: $id})
USING INDEX SEEK alias:Alias(world, id)
WHERE alias.is_tag
DELETE alias
RETURN $id AS id
