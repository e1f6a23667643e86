// Rows are those of reads/neighbours.cypher, which may have run a moment ago: what has left since then is passed over.
UNWIND $rows AS row
MATCH (entity:Entity {world: $world, id: row[0]})
USING INDEX SEEK entity:Entity(world, id)
WHERE entity.hold_us IS NOT NULL OR NOT $only_movers
CALL (row) {
  UNWIND row[1] AS found
  MATCH (other:Entity {world: $world, id: found[1]})
  USING INDEX SEEK other:Entity(world, id)
  WHERE other.cell IS NOT NULL
  RETURN collect([found[0], found[1], other, found[2], found[3]]) AS neighbours
}
// include unlink
// include relate
