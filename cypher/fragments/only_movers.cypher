// An expression: whether it is known that everything with one of `labels` is on the move.
NOT EXISTS {
  MATCH (still:Entity {world: $world}) USING INDEX SEEK still:Entity(world, label, cell)
  WHERE still.label IN labels AND still.cell IS NOT NULL AND still.hold_us IS NULL
}
