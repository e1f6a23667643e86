// -> session: each of the world's.
MATCH (session:Session {world: $world})
USING INDEX SEEK session:Session(world, number)
WHERE session.number IS NOT NULL
