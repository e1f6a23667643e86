// include session
CALL (session) {
  // A later load left out the rows that this session had stored, so running it again must no longer be passed over.
  MATCH (later:Session {world: $world}) USING INDEX SEEK later:Session(world, number)
  WHERE later.number > session.number AND later.finished
  REMOVE later.fingerprint
}
SET session.finished = false, session.fingerprint = null, session.run = 'being undone'
WITH session, [(session)-[:DID]->(action) | action] AS actions
WITH session, actions, [action IN actions WHERE action.kind = 'pick' AND action.by IS NOT NULL |
  [action.by, action.along + action.entity]] AS picks
FOREACH (action IN actions | DETACH DELETE action)
RETURN session {.*, started: null} AS session, picks
