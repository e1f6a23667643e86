// include session
MERGE (look:Look {world: $world, until_us: $until_us, from_us: $from_us, session: $session})
SET look += $stored
MERGE (look)<-[:LOOKED]-(session)
