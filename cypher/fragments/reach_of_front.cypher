// An expression: how much further than test.reach_m a kept volume may lie from its subject, being as wide as the subject is.
CASE test.side WHEN 'in front' THEN 2 * last(world.grid_reach) ELSE 0.0 END
