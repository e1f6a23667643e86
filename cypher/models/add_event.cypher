MATCH (store:Store {name: 'groundgraph'})
SET store.model_events = coalesce(store.model_events, 0) + 1
CREATE (event:ModelEvent {number: store.model_events})
SET event += $event
