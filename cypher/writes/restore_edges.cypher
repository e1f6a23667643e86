UNWIND $edges AS stored
MATCH (start) WHERE elementId(start) = stored[0]
MATCH (end) WHERE elementId(end) = stored[2]
CREATE (start)-[edge:$($type)]->(end)
SET edge = stored[3]
