// entity, frame, row -> other: a map that reads like an entity. A column of one value holds for every row.
WITH *, [column IN [frame.x, frame.y, frame.z, frame.length, frame.width, frame.height,
                    frame.qw, frame.qx, frame.qy, frame.qz, frame.facing_deg, frame.confidence, frame.uncertainty] |
  column[row % size(column)]] AS cells
WITH *, cells[0..3] AS centre, cells[3..6] AS extent, cells[6..10] AS q
// include box
WITH *, {
  id: entity.id, label: coalesce(entity.corrected_label, frame.label), status: 'present',
  seen_label: CASE WHEN entity.corrected_label <> frame.label THEN frame.label END,
  box: box, size: extent, rotation: q, facing_deg: cells[10], confidence: cells[11], uncertainty: cells[12],
  number: entity.number, seen_us: frame.time_us, hold_us: frame.hold_us, session: frame.session,
  velocity: CASE WHEN entity.seen_us = frame.time_us THEN entity.velocity END,
  attribute_pairs: [key IN keys(frame) WHERE key STARTS WITH 'attribute_' |
    [substring(key, 10), frame[key][row % size(frame[key])]]]
} AS other
