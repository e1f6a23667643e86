// An expression: $at (a datetime, ISO 8601 text with an offset, or Unix seconds) in microseconds, or else null.
CASE
  WHEN $at IS :: INTEGER | FLOAT THEN toInteger(floor(toFloatOrNull($at) * 1000000 + 0.5))
  WHEN toStringOrNull($at) =~ '.*[T ].*(Z|[+-][0-9:]{2,5})([^0-9].*)?'
    THEN head([instant IN [datetime(replace(toStringOrNull($at), ' ', 'T'))] |
      instant.epochSeconds * 1000000 + instant.microsecond])
END
