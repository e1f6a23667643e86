UNWIND $rows AS row
// include placed
MATCH (entity:Entity {world: $world, id: stated.id})
USING INDEX SEEK entity:Entity(world, id)
SET entity = properties
FOREACH (edge IN CASE WHEN stated.status = 'lost' THEN [(entity)-[edge:NEAR|ON|INSIDE|IN]-() | edge] END | DELETE edge)
// include widen_grid
