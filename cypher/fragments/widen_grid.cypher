// level, footprint -> the world's grid_reach, wide enough for all of them.
WITH level, max(footprint) AS widest
WITH collect([level, widest]) AS levels
MATCH (world:World {name: $world})
WITH world, [level IN range(0, TOP_LEVEL) | reduce(reach = coalesce(world.grid_reach[level], -1.0), wide IN levels |
  CASE WHEN wide[0] = level AND wide[1] > reach THEN wide[1] ELSE reach END)] AS reaches
SET world.grid_reach = reaches[..coalesce(last([level IN range(0, TOP_LEVEL) WHERE reaches[level] >= 0]), -1) + 1]
