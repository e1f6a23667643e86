UNWIND $ids AS id
MATCH (alias:Alias {world: $world, id: id})
USING INDEX SEEK alias:Alias(world, id)
RETURN properties(alias) AS alias
