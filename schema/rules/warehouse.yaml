# A starting point for a warehouse. No regulation gives these figures: they are site policy, so set your own.
# This aids monitoring. It is not a certified safety function.

- name: forklift-clearance
  figure: site policy
  note: A driver has the attribute `drives`, with their forklift's id, and is excused from that forklift only.
  every: person
  must: {keep: 3 m, from: {label: forklift, faster_than: 0.3 m/s}}
  unless: {linked_by: drives}

- name: dock-protective-equipment
  figure: site policy
  every: {label: person, in: dock}
  must: {have: {hard_hat: true, vest: true}}

- name: cage-occupancy
  figure: site policy
  every: person
  must: {at_most: 2, in: cage}

- name: cage-nobody-alone
  figure: site policy
  every: person
  must: {at_least: 2, in: cage}
  incident: {after: 10 s}

- name: aisle-speed
  figure: site policy
  every: {label: forklift, in: aisle}
  must: {speed_under: 8 km/h}

- name: robot-separation
  citation: ISO/TS 15066, in outline
  figure: unverified
  note: The base distance and the stopping time are site policy. Measure them for each robot.
  every: person
  must: {keep: 0.5 m, plus: 0.6 s, from: robot}
