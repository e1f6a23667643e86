// entity -> no NEAR, ON or INSIDE edges from it.
FOREACH (edge IN [(entity)-[edge:NEAR|ON|INSIDE]->() | edge] | DELETE edge)
