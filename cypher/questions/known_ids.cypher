UNWIND $ids AS id
MATCH (known:Entity {world: $world, id: id}) USING INDEX known:Entity(world, id)
RETURN collect(id) AS ids
