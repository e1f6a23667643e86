// $session -> session.
MATCH (session:Session {world: $world, number: $session})
USING INDEX SEEK session:Session(world, number)
