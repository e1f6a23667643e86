// properties, period (from_us, until_us, sightings) -> a State.
CREATE (state:State)
SET state = properties {
  .*, from_us: period.from_us, until_us: period.until_us, sightings: period.sightings,
  from: head([us IN [period.from_us] |
    // include datetime
  ]),
  until: head([us IN [period.until_us] |
    // include datetime
  ])
}
