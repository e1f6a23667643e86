MATCH (world:DeletedWorld {name: $world})
SET world = $stored, world:World
REMOVE world:DeletedWorld
