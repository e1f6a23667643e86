// $session -> session.
MATCH (session:Session {world: $world, number: $session})
USING INDEX session:Session(world, number)
