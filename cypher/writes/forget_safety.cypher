// Removes all that names an entity which is no more.
CALL () {
  MATCH (node:Episode {world: $world}) USING INDEX SEEK node:Episode(world, number)
  WHERE node.number IS NOT NULL AND $id IN node.pair RETURN node
  UNION ALL
  MATCH (node:Event {world: $world}) USING INDEX SEEK node:Event(world, number)
  WHERE node.number IS NOT NULL AND $id IN node.mentions RETURN node
  UNION ALL
  MATCH (node:Measure {world: $world, id: $id}) USING INDEX SEEK node:Measure(world, id) RETURN node
}
DETACH DELETE node
