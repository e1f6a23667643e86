// An expression: its centre is in one of the zones ('inside'), or no part of its footprint is in any ('outside').
head([box IN [thing.box] | head([care IN [doubt[SLACK] + doubt[BULK] + box[REACH_X] + box[REACH_Y]] |
  reduce(so_far = [CASE check.kind WHEN 'inside' THEN VIOLATED ELSE PASSED END, null, null, null], zone IN check.zones |
    head([value IN [depth IN [
        // include zone_depth
      ] | CASE
        WHEN check.kind = 'inside' THEN
          CASE WHEN depth >= doubt[SLACK] THEN PASSED WHEN depth < -doubt[SLACK] THEN VIOLATED ELSE UNKNOWN END
        WHEN depth < -care THEN PASSED
        WHEN depth > doubt[SLACK] THEN VIOLATED
        ELSE head([gaps IN [[inset IN [0.0, doubt[SLACK] + 0.000001] |
            // include zone_boundary_gap
          ]] | CASE WHEN gaps[1] < 0.0000001 THEN VIOLATED
            WHEN depth <= 0 AND gaps[0] >= doubt[SLACK] + doubt[BULK] THEN PASSED ELSE UNKNOWN END])
      END] |
      CASE WHEN (check.kind = 'inside') = (value > so_far[VALUE]) AND value <> so_far[VALUE] THEN [value, null, null, null]
        ELSE so_far END]))])])
