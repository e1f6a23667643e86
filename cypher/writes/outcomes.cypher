// Replaces the kept outcomes that an evaluation covered.
CALL () {
  CALL () {
    MATCH (old:Outcome {world: $world, moving: true}) USING INDEX SEEK old:Outcome(world, moving) RETURN old
    UNION
    MATCH (old:Outcome {world: $world}) USING INDEX SEEK old:Outcome(world, rule) WHERE old.rule IN $wide RETURN old
    UNION
    MATCH (old:Outcome {world: $world}) USING INDEX SEEK old:Outcome(world, subject) WHERE old.subject IN $changed RETURN old
    UNION
    MATCH (old:Outcome {world: $world}) USING INDEX SEEK old:Outcome(world, other) WHERE old.other IN $changed RETURN old
  }
  DELETE old
}
UNWIND $findings AS finding
CREATE (:Outcome {
  world: $world, rule: finding.rule, subject: finding.subject, other: finding.other, violated: finding.violated,
  measured: finding.measured, explanation: finding.explanation, moving: CASE WHEN finding.moving THEN true END
})
