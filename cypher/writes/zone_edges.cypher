WITH COLLECT {
  // include zones
    AND NOT zone.is_line
  RETURN zone
} AS zones
UNWIND $ids AS id
MATCH (entity:Entity {world: $world, id: id})
USING INDEX SEEK entity:Entity(world, id)
WITH entity, zones, entity.box AS box, 0.0 AS care
FOREACH (edge IN [(entity)-[edge:IN]->() | edge] | DELETE edge)
FOREACH (zone IN [zone IN zones WHERE entity.cell IS NOT NULL AND 0 <=
  // include zone_depth
] | CREATE (entity)-[:IN]->(zone))
