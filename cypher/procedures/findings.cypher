// ground.findings(world :: STRING, at = null :: ANY) :: (rule :: NODE, outcome :: STRING, nodes :: LIST<NODE>, explanation :: STRING, paths :: LIST<PATH>)
// As ground.check, for drawing: the nodes of the rule and its things, and the paths through their open incident.
// include check_rows
MATCH (broken:Rule {world: $world, name: rule})
USING INDEX SEEK broken:Rule(world, name)
WHERE broken.in_force
WITH *, COLLECT {
  UNWIND entities AS id
  MATCH (node:Entity {world: $world, id: id}) USING INDEX SEEK node:Entity(world, id)
  RETURN node
} AS nodes
RETURN broken AS rule, outcome, nodes, explanation, COLLECT {
  UNWIND nodes AS node
  MATCH path = (broken)<-[:BREAKS]-(incident:Incident)-[:INVOLVES]->(node)
  WHERE $at IS NULL AND incident.open AND all(id IN entities WHERE id IN incident.entities)
  RETURN path
} AS paths
