// An expression: `box` with all three of its axes spelled out.
CASE size(box) WHEN UPRIGHT_SLOTS THEN box + [0.0, -box[U_Y], box[U_X], 0.0, 0.0, 0.0, 1.0] ELSE box END
