- name: forklift-clearance
  every: person
  must: {keep: 3 m, from: forklift}
  unless: {linked_by: drives}

- name: hard-hats
  every: person
  must: {have: {hard_hat: true}}

- name: exit-clear
  every: pallet
  must: {keep: 1.5 m, from: exit}

- name: forklift-speed
  every: forklift
  must: {speed_under: 8 km/h}

- name: cage-occupancy
  every: person
  must: {at_most: 2, in: cage}

- name: no-forklifts-in-packing
  every: forklift
  must: {stay_outside: packing}
