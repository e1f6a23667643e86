UNWIND $frames AS stated
WITH stated, stated.time_us AS us
CREATE (frame:Frame)
SET frame = stated {.*, world: $world, time:
  // include datetime
}
