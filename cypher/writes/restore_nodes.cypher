UNWIND $nodes AS stored
CREATE (node:$($label))
SET node = stored
RETURN collect(elementId(node)) AS elements
