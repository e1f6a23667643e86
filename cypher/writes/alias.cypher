MERGE (alias:Alias {world: $world, id: $id})
SET alias = $alias, alias.world = $world, alias.id = $id
