// high -> the last entity filed before that cell.
MATCH (filed:Entity {world: $world})
USING INDEX SEEK filed:Entity(world, cell)
WHERE filed.cell < high
RETURN filed ORDER BY filed.world DESC, filed.cell DESC LIMIT 1
