// States that have ended. Rows end with from, until, the packed sightings and their place in order.
UNWIND $rows AS row
// include placed
CREATE (state:State)
SET state += properties {
  .*, from_us: row[3], until_us: row[4], sightings: row[5], place_in_order: row[6],
  from: head([us IN [row[3]] |
    // include datetime
  ]),
  until: head([us IN [row[4]] |
    // include datetime
  ])
}
// include widen_grid
