// Those that a period can change, and those that are due. Of the ones that still stand, only those whose parties
// are in $changed (null for all) or whose rule is in $wide, since a large site may have very many.
CALL () {
  MATCH (episode:Episode {world: $world}) USING INDEX SEEK episode:Episode(world, matters_until_us)
  WHERE $from_us <= episode.matters_until_us < CASE WHEN $changed IS NULL THEN FOREVER_US + 1 ELSE FOREVER_US END
    AND episode.start_us - episode.gap_us <= $until_us
  RETURN episode
  UNION
  MATCH (episode:Episode {world: $world}) USING INDEX SEEK episode:Episode(world, due_us) WHERE episode.due_us <= $latest_us
  RETURN episode
  UNION
  MATCH (episode:Episode {world: $world}) USING INDEX SEEK episode:Episode(world, standing_rule)
  WHERE episode.standing_rule IN $wide
  RETURN episode
  UNION
  UNWIND $changed AS id
  MATCH (entity:Entity {world: $world, id: id})<-[:INVOLVES]-(episode) USING INDEX SEEK entity:Entity(world, id)
  WHERE episode.standing_rule IS NOT NULL
  RETURN episode
}
RETURN collect([episode.number, episode.rule, episode.version, episode.pair, episode.gap_us, episode.after_us,
  episode:Incident, episode.open, episode.samples]) AS episodes
