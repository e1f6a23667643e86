UNWIND $labels AS stated
MERGE (label:Label {world: $world, name: stated.name})
SET label += stated
