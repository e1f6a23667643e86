UNWIND $ids AS id
MATCH (other:State {world: $world, id: id})
USING INDEX other:State(world, id, until_us)
WHERE other.until_us > $at_us AND other.from_us <= $at_us
RETURN
  // include description
  AS state
