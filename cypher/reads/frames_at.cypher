UNWIND $times_us AS time_us
MATCH (frame:Frame {world: $world, time_us: time_us})
USING INDEX SEEK frame:Frame(world, time_us)
RETURN frame {.*, time: null} AS frame ORDER BY frame.serial
