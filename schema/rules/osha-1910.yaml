# Spatial paragraphs of 29 CFR 1910, in the regulation's own feet and inches. docs/rules.md says what each one needs.
# This aids monitoring. It is not a certified safety function, and it is not the regulation: read the cited text.
# `figure: unverified` marks a rule that was taken from an account of the regulation and not from its text.

- name: exit-access-width
  citation: 29 CFR 1910.36(g)(2)
  figure: verified
  every: workbench
  must: {free_width: 28 in, to: exit}

- name: exit-route-ceiling
  citation: 29 CFR 1910.36(g)(1)
  figure: verified
  every: ceiling
  must: {headroom: 7 ft 6 in}
  unless: {stay_outside: exit route}

- name: exit-route-projections
  citation: 29 CFR 1910.36(g)(1)
  figure: verified
  every: [beam, pipe, duct, sign, lamp, sprinkler, camera, conveyor]
  must: {headroom: 6 ft 8 in}
  unless: {stay_outside: exit route}

- name: exit-route-unobstructed
  citation: 29 CFR 1910.37(a)(3)
  figure: unverified
  note: People and vehicles pass along a route, so only things that stand still count.
  every: {label: anything, except: [person, vehicle, robot, animal, floor, ceiling, wall, door, exit]}
  must: {stay_outside: exit route}
  unless: {headroom: 6 ft 8 in}

- name: class-a-extinguisher
  citation: 29 CFR 1910.157(d)(2)
  figure: verified
  every: workbench
  must: {be_within: 75 ft, of: {label: fire extinguisher, where: {fire_class: [A, AB, ABC]}}, by: walking}

- name: class-b-extinguisher
  citation: 29 CFR 1910.157(d)(4)
  figure: verified
  every: {label: [drum, tank], where: {flammable: true}}
  must: {be_within: 50 ft, of: {label: fire extinguisher, where: {fire_class: [B, AB, BC, ABC]}}, by: walking}

- name: sprinkler-clearance
  citation: 29 CFR 1910.159(c)(10), and the letter of interpretation of 2008-09-29
  figure: verified
  every: [pallet, box, crate, tote, drum, load]
  must: {keep_below: sprinkler, margin: 18 in}

- name: panel-working-space
  citation: 29 CFR 1910.303(g)(1)
  figure: verified
  note: Above 150 V to ground the depth is 3.5 or 4 ft, by what faces the panel. This takes the greater.
  every: electrical panel
  must:
    keep_clear: in front
    depth: {by: voltage, up_to: {150: 3 ft, 600: 4 ft}}
    width: 30 in
    height: 6.5 ft
    of: {label: anything, except: person}

- name: cylinders-from-combustibles
  citation: 29 CFR 1910.253(b)(2)(ii)
  figure: verified
  every: cylinder
  must: {keep: 20 ft, from: {label: [pallet, box, crate, tote, drum, tank, load], where: {combustible: true}}}

- name: oxygen-from-fuel-gas
  citation: 29 CFR 1910.253(b)(4)(iii)
  figure: verified
  note: The barrier must also be non-combustible and fire-rated, which geometry cannot tell.
  every: oxygen cylinder
  must:
    any_of:
      - {keep: 20 ft, from: fuel gas cylinder}
      - {barrier_between: [fire barrier, wall], height: 5 ft}

- name: nobody-under-a-load
  citation: 29 CFR 1910.178(m)(2)
  figure: unverified
  every: load
  must: {keep_clear: under, of: person}

- name: truck-attended
  citation: 29 CFR 1910.178(m)(5)(ii)
  figure: unverified
  note: A truck may be left unattended once it is shut down and secured, which the attribute `secured` states.
  every: forklift
  must: {be_within: 25 ft, of: person, linked_by: drives, in_sight: true}
  unless: {have: {secured: true}}
