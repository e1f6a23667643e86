// Returns how many there were, and the ids of those that had an edge to one of them.
UNWIND $ids AS id
MATCH (entity:Entity {world: $world, id: id})
USING INDEX SEEK entity:Entity(world, id)
WITH entity, [(other:Entity)-[:NEAR|ON|INSIDE]->(entity) | other.id] AS neighbours,
  [(track:Track)-[:OF]->(entity) | track] AS tracks
WITH collect([entity] + tracks) AS doomed, collect(neighbours) AS neighbours
FOREACH (nodes IN doomed | FOREACH (node IN nodes | DETACH DELETE node))
RETURN size(doomed) AS deleted, COLLECT { UNWIND neighbours AS ids UNWIND ids AS id RETURN DISTINCT id } AS bereft
