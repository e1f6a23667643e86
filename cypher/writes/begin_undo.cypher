// include session
SET session.finished = false, session.fingerprint = null, session.run = 'being undone'
WITH session, [(session)-[:DID]->(action) | action] AS actions
WITH session, actions, [action IN actions WHERE action.kind = 'pick' AND action.by IS NOT NULL |
  [action.by, action.along + action.entity]] AS picks
FOREACH (action IN actions | DETACH DELETE action)
RETURN session {.*, started: null} AS session, picks
