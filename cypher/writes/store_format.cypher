MERGE (store:Store {name: 'groundgraph'})
WITH store WHERE coalesce(store.format, 0) < $format
SET store.format = $format, store.release = $release
