UNWIND $labels AS stated
MERGE (label:Label {world: $world, name: stated.name})
WITH label, stated WHERE label.terms IS NULL OR label {.name, .terms, .top_speed, .usual_reach} <> stated
SET label += stated
RETURN count(*) > 0 AS any_new
