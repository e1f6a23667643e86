# A drawing's list of racks: feet and inches, each placed by its corner.
origin: corner
constants:
  label: rack
columns:
  id: Rack
  width: Depth (in)
