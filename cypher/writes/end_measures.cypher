MATCH (measure:Measure {world: $world})
USING INDEX SEEK measure:Measure(world, id)
WHERE measure.id IS NOT NULL AND measure.until_us > $from_us
SET measure.until_us = $from_us
WITH measure WHERE measure.from_us >= $from_us
DELETE measure
