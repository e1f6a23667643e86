// -> finding: as kept up by each write.
MATCH (kept:Outcome {world: $world})
USING INDEX SEEK kept:Outcome(world, rule)
WHERE kept.rule IS NOT NULL AND NOT coalesce(world.outcomes_stale, false)
WITH properties(kept) AS finding
