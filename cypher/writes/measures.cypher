UNWIND $measures AS stated
CREATE (:Measure {
  world: $world, test: stated[0], id: stated[1], low: stated[2], high: stated[3], from_us: $from_us, until_us: FOREVER_US
})
