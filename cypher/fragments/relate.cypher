// entity, neighbours (nearest first) -> its NEAR, ON and INSIDE edges.
FOREACH (neighbour IN [n IN neighbours[..NEIGHBOURS] WHERE n[0] <= NEIGHBOUR_REACH_M] |
  FOREACH (target IN [neighbour[2]] | CREATE (entity)-[:NEAR {distance: neighbour[0]}]->(target)))
FOREACH (target IN [n IN neighbours WHERE n[3] | n[2]] | CREATE (entity)-[:ON]->(target))
FOREACH (target IN [n IN neighbours WHERE n[4] | n[2]] | CREATE (entity)-[:INSIDE]->(target))
