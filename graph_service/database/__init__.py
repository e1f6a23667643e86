"""Neo4j: the embedded server, Bolt, migrations and the Cypher library."""
