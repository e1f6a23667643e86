// low -> the first entity filed at that cell or after it.
MATCH (filed:Entity {world: $world})
USING INDEX SEEK filed:Entity(world, cell)
WHERE filed.cell >= low
RETURN filed ORDER BY filed.world, filed.cell LIMIT 1
