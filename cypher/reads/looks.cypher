MATCH (look:Look {world: $world})
USING INDEX SEEK look:Look(world, until_us)
WHERE look.until_us >= $since_us
RETURN properties(look) AS look
