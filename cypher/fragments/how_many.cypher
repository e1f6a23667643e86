// An expression: how many entities with one of `labels` are present now, from the index alone.
COUNT {
  MATCH (counted:Entity {world: $world}) USING INDEX SEEK counted:Entity(world, label, cell)
  WHERE counted.label IN labels AND counted.cell IS NOT NULL
}
