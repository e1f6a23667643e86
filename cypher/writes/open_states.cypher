// An entity's newest state holds only its sightings: the entity itself shows what they come to.
UNWIND $rows AS row
CREATE (:State {world: $world, id: row[0], from_us: row[1], until_us: FOREVER_US, sightings: row[2]})
