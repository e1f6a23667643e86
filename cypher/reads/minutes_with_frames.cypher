// Of the $minutes minutes from $from_us, those in which anything that moves was sighted.
UNWIND range(0, $minutes - 1) AS minute
WITH minute, $from_us + minute * 60000000 AS start_us
WHERE EXISTS {
  MATCH (frame:Frame {world: $world}) USING INDEX SEEK frame:Frame(world, time_us)
  WHERE start_us <= frame.time_us < CASE WHEN start_us + 60000000 < $until_us THEN start_us + 60000000 ELSE $until_us END
}
RETURN collect(minute) AS minutes
