# A position-tag system's CSV export: millimetres, local time, and its own names for things.
name: dock-tags
hold: 5 s
timezone: Europe/Berlin
time_format: "%d.%m.%Y %H:%M:%S"
columns:
  id: Tag
  label: Type
  time: Seen
  x: PosX
  y: PosY
  confidence: Quality
units:
  position: mm
  confidence: percent
labels:
  FLT: forklift
  Badge: person
  Anchor: null
