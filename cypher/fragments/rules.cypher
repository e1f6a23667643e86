// -> rule: each rule in force, as a map that holds its clauses, their tests, and the zones that those name.
MATCH (stored:Rule {world: $world})
USING INDEX SEEK stored:Rule(world, name)
WHERE stored.name IS NOT NULL AND stored.in_force
WITH *, stored {
  .name, .version, .labels, .vague, .vague_words, .excluded, .involved, .watched, .watches_movers, .watches_layout, .gap_us, .after_us, .since_us,
  .top_speed, .trait_labels, .top_speeds, .usual_reaches,
  clauses: [(stored)-[:ALL_OF]->(clause) | [(clause)-[:ANY_OF]->(test) | test {
    .*, zones: [(test)-[:ABOUT]->(zone) | properties(zone)],
    conditions: [(test)-[:WHERE]->(condition) | condition {.*, zones: [(condition)-[:ABOUT]->(zone) | properties(zone)]}]
  }]]
} AS rule
