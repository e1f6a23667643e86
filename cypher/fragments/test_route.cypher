// An expression: compares a walking distance or a route's width, which Python works out for each version of the layout.
head([span IN [head(COLLECT {
    MATCH (measure:Measure {world: $world, id: thing.id})
    USING INDEX SEEK measure:Measure(world, id)
    WHERE measure.test = check.number AND thing.hold_us IS NULL
      AND measure.from_us <= layout_us AND layout_us < measure.until_us
    RETURN [measure.low, measure.high]
  })] | CASE
  WHEN span IS NULL THEN [UNKNOWN, null, check.limit, CASE WHEN thing.hold_us IS NULL
    THEN 'its routes have not been worked out for this layout' ELSE 'routes are worked out only for things that stand still' END]
  ELSE head([margin IN [CASE check.kind WHEN 'walk' THEN check.limit - span[0] ELSE span[1] - check.limit END] |
    head([spread IN [CASE WHEN span[0] = span[1] THEN 0.0 ELSE span[1] - span[0] END] | [
      // include graded
      , CASE WHEN span[1] < 1e300 THEN (span[0] + span[1]) / 2 END, check.limit,
      'it depends on a position that is uncertain, or on an attribute that was not observed'
        + coalesce(', or on whether "' + check.vague_words[0] + '" fits what is labelled "' + check.vague[0] + '"', '')]])])
END])
