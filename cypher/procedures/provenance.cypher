// ground.provenance(world :: STRING, id :: STRING) :: (path :: PATH)
// The paths to an entity from the sessions that saw it, the actions that handled it and the corrections made to it.
// include entity
CALL (entity) {
  MATCH path = (:Session)-[:SAW]->(:Track)-[:OF]->(entity) RETURN path
  UNION ALL
  MATCH path = (:Session)-[:DID]->(:Action)-[:HANDLED]->(entity) RETURN path
  UNION ALL
  MATCH path = (:Correction)-[:CORRECTS]->(entity) RETURN path
}
RETURN path
