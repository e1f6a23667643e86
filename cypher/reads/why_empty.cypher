WITH $arguments.world AS name WHERE NOT EXISTS { (:World {name: name}) }
RETURN 'Unknown world "' + name + '".' AS problem
