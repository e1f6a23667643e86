// An expression: what identity matching needs to know of `other`.
[other.id, [label IN [other.label, other.seen_label] WHERE label IS NOT NULL],
  other.box[X..Z + 1], other.size, other.rotation, coalesce(other.uncertainty, 0.0), other.seen_us, other.hold_us,
  other.velocity, other.session, other.status = 'absent']
