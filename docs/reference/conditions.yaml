# What each key of a rule means. generate.py joins this to the keys that the parser takes, and refuses any difference.

selectors:
  label: A label, a list, or `anything` (the default)
  except: Not these labels
  where: Attributes, as for `have`
  in: Its centre is in this zone
  not_in: Its centre is not in this zone
  faster_than: Its speed on the floor plan is over this
  slower_than: Its speed on the floor plan is no more than this

conditions:
  keep:
    example: "{keep: 3 m, from: forklift}"
    holds: >-
      The gap to each is at least that. `by: floor plan` ignores height. `plus: 0.6 s` adds the distance that both
      cover in that time.
    measured: the gap
  be_within:
    example: "{be_within: 75 ft, of: fire extinguisher, by: walking}"
    holds: >-
      At least one is that near: in a straight line, `by: floor plan` or [`by: walking`](../routes.md).
      `in_sight: true` needs a clear line, and `linked_by: drives` counts only its own driver.
    measured: the distance to the nearest
  have:
    example: "{have: {hard_hat: true, shift: [early, late], load_kg: {at_least: 1, at_most: 5}}}"
    holds: Each attribute has that value, or one of that list, or lies in that range. Text is compared in any letter case.
  stay_inside:
    example: "{stay_inside: cage}"
    holds: Its centre is in the zone.
  stay_outside:
    example: "{stay_outside: cage}"
    holds: No part of its footprint is in the zone.
  at_most:
    example: "{at_most: 2, in: cage}"
    holds: For a subject in the zone, no more than that many are in it. They are of the subject's selector, or of `of`.
    measured: the count
  at_least:
    example: "{at_least: 1, of: worker, in: cage}"
    holds: As `at_most`, with no fewer.
    measured: the count
  keep_clear:
    example: "{keep_clear: in front, depth: {by: voltage, up_to: {150: 3 ft, 600: 4 ft}}, width: 30 in, height: 6.5 ft}"
    holds: >-
      Nothing (or nothing `of` a selector) reaches more than 1 cm into that volume. `in front` needs a `depth` and a
      `height`, and is at least as wide and tall as the subject. `above` and `under` are over or under its footprint,
      to any `depth`. A depth is a length, or follows an attribute as here; past the last bound, or without the
      attribute, a clear space is unknown.
    measured: how far from the subject the intruder begins
  height_under:
    example: "{height_under: 4 m}"
    holds: Its top is no higher.
    measured: the top
  headroom:
    example: "{headroom: 80 in}"
    holds: Its underside is no lower.
    measured: the underside
  keep_below:
    example: "{keep_below: sprinkler, margin: 18 in}"
    holds: Its top is that far below the lowest of those `within` a distance on the floor plan, by default 30 m.
    measured: the clearance
  free_width:
    example: "{free_width: 28 in, to: exit}"
    holds: >-
      [The widest way](../routes.md#free-width) to any of them is that wide at its narrowest. `along` keeps it to a zone.
    measured: that width
  speed_under:
    example: "{speed_under: 8 km/h}"
    holds: It is no faster.
    measured: the speed
  barrier_between:
    example: "{keep: 3 m, from: forklift, unless: {barrier_between: wall, height: 5 ft}}"
    holds: >-
      A still thing of that label cuts the line between the pair's centres, both near the floor and at that height.
      It excuses a pair of `keep` or `keep_clear`, under `unless` or in an `any_of`.
  linked_by:
    example: "{keep: 3 m, from: forklift, unless: {linked_by: drives}}"
    holds: >-
      One of the pair has that attribute with the other's id, so a driver is excused from their own forklift only.
      It excuses a pair of `keep` or `keep_clear`, under `unless` or in an `any_of`.
  any_of:
    example: "{any_of: [{have: {hard_hat: true}}, {stay_outside: cage}]}"
    holds: At least one of them holds.
  all_of:
    example: "{all_of: [{have: {hard_hat: true}}, {stay_outside: cage}]}"
    holds: Each of them holds. A plain list means the same.
