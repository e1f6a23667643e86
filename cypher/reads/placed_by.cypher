// Those of $ids that were last placed by one of $cameras.
UNWIND $ids AS id
MATCH (entity:Entity {world: $world, id: id})
WHERE entity.lifted_by IS NOT NULL AND entity.camera IN $cameras
RETURN id
