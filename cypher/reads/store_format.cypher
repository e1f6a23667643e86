MATCH (store:Store {name: 'groundgraph'})
RETURN store.format AS format, store.release AS release
