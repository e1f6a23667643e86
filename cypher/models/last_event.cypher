MATCH (store:Store {name: 'groundgraph'})
RETURN coalesce(store.model_events, 0) AS number
