"""Writers, readers and jobs on two API processes and two workers, while each of those and Neo4j is killed in turn."""
