// Saves what a writer changed, and lets go of the moving things whose hold has run out by the world's clock.
MATCH (world:World {name: $world})
SET world += $changed
WITH world, world.clock_us AS us, coalesce(world.complete_since_us, DAWN_US) AS complete_since_us
WHERE 'clock_us' IN keys($changed) OR 'complete_since_us' IN keys($changed)
SET world.now =
  // include datetime
WITH us, complete_since_us
MATCH (mover:Entity {world: $world})
USING INDEX SEEK mover:Entity(world, hold_us)
WHERE mover.hold_us IS NOT NULL AND (mover.seen_us + mover.hold_us < us OR mover.seen_us < complete_since_us)
SET mover.status = 'lost', mover.cell = null, mover.hold_us = null
WITH mover
MATCH (mover)-[edge:NEAR|ON|INSIDE|IN]-()
DELETE edge
