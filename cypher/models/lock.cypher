// What is known of models belongs to no world, so its writers take turns on the store.
MATCH (store:Store {name: 'groundgraph'})
SET store.format = store.format
