UNWIND $nodes AS stored
CREATE (node:$($labels))
SET node = stored
RETURN collect(elementId(node)) AS elements
