// A load that told the world nothing new leaves no session.
// include session
SET session.finished = true, session.entities = $entities
WITH session, session.observations > 0 OR EXISTS { (session)-[:LOOKED]->() } AS kept
FOREACH (_ IN CASE WHEN kept THEN [] ELSE [1] END | DETACH DELETE session)
RETURN kept
