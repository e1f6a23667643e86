// Entities as they stand, whether present or not. One that a complete look missed after it was lost is absent.
// include moment
UNWIND $ids AS id
MATCH (other:Entity {world: $world, id: id})
USING INDEX SEEK other:Entity(world, id)
WITH other.status = 'lost' AND other.seen_us < world.complete_since_us AS missed,
  // include description
  AS description
RETURN collect(CASE WHEN missed THEN description[..2] + 'absent' + description[3..] ELSE description END) AS entities
