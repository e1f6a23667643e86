// ground.around(world :: STRING, id :: STRING, radius :: FLOAT, at = null :: ANY, label = null :: STRING) :: (node :: NODE, distance :: FLOAT, paths :: LIST<PATH>)
// As ground.near, for drawing: the nodes, this one's included, and the edges among them. For a past time there are no
// edges, and the nodes are as they now stand.
// include moment
// include anchor
// include labels
WITH *, $radius AS reach WHERE reach >= 0
// include candidates
// include gap
WITH other.id AS id, gap WHERE gap <= reach + ROUNDING_M
WITH collect(id) AS ids, collect([id, gap]) AS found
UNWIND found + [each IN [[$id, 0.0]] WHERE size(found) > 0 AND NOT $id IN ids] AS each
MATCH (node:Entity {world: $world, id: each[0]})
USING INDEX SEEK node:Entity(world, id)
RETURN node, each[1] AS distance,
  [path = (node)-[:NEAR|ON|INSIDE]->(next) WHERE $at IS NULL AND (next.id = $id OR next.id IN ids) | path] AS paths
ORDER BY node.id <> $id, distance, node.id
