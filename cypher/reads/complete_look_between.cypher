MATCH (look:Look {world: $world, complete: true})
USING INDEX SEEK look:Look(world, complete, until_us)
WHERE $after_us < look.until_us <= $at_us AND look.from_us > $after_us
RETURN look.until_us AS until_us LIMIT 1
