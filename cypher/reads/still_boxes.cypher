// One page, in the order of the grid, so that neighbours are linked together. last_cell is null on the last page.
CALL () {
  MATCH (entity:Entity {world: $world})
  USING INDEX SEEK entity:Entity(world, cell)
  WHERE entity.cell > $after_cell
  WITH entity.world AS world, entity.cell AS cell ORDER BY world, cell SKIP $page LIMIT 1
  RETURN max(cell) AS last_cell
}
CALL (last_cell) {
  MATCH (entity:Entity {world: $world})
  USING INDEX SEEK entity:Entity(world, cell)
  WHERE $after_cell < entity.cell <= coalesce(last_cell, (TOP_LEVEL + 1) * LEVEL_STRIDE) AND entity.hold_us IS NULL
  RETURN collect(entity.id) AS ids, collect(entity.box) AS boxes
}
RETURN ids, boxes, last_cell
