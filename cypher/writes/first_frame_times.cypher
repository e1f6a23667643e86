UNWIND $firsts AS first
MATCH (entity:Entity {world: $world, id: first[0]})
USING INDEX SEEK entity:Entity(world, id)
SET entity.first_frame_us = first[1]
