// A moment lists the entities whose state began then, or has no list where they are too many.
UNWIND $moments AS stated
MERGE (moment:Moment {world: $world, time_us: stated[0]})
ON CREATE SET moment.ids = []
WITH moment, moment.ids + [id IN stated[1] WHERE NOT id IN moment.ids] AS ids
SET moment.ids = CASE WHEN size(ids) <= $most THEN ids END
