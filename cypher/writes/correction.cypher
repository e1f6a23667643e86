CREATE (correction:Correction {world: $world, number: $number, time: datetime(), kind: $kind, ids: $ids, detail: $detail})
WITH correction
UNWIND $ids AS id
MATCH (entity:Entity {world: $world, id: id})
USING INDEX SEEK entity:Entity(world, id)
CREATE (correction)-[:CORRECTS]->(entity)
