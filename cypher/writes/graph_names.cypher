// Neo4j plans a query again and again while a name in it is not yet in the store.
CALL () { UNWIND $labels AS name CALL db.createLabel(name) RETURN count(*) AS labels }
CALL () { UNWIND $types AS name CALL db.createRelationshipType(name) RETURN count(*) AS types }
CALL () { UNWIND $keys AS name CALL db.createProperty(name) RETURN count(*) AS keys }
RETURN labels + types + keys AS names
