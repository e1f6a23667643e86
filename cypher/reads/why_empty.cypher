// Why a procedure gave no rows, where the cause is the caller's: an empty result must only ever mean "none".
OPTIONAL MATCH (home:World {name: $world})
WITH home, [key IN ['id', 'a', 'b'] WHERE key IN keys($arguments) | $arguments[key]] + coalesce($arguments.ids, []) AS ids,
  CASE WHEN $at IS NOT NULL THEN
    // include at_us
  END AS asked_us
CALL (home, ids, asked_us) {
  UNWIND ['world', 'id', 'a', 'b', 'radius', 'k', 'submission', 'error'] AS key
  WITH key WHERE key IN keys($arguments) AND $arguments[key] IS NULL
  RETURN 'The argument ' + key + ' must not be null.' AS problem, false AS not_found
  UNION ALL
  UNWIND [key IN ['radius', 'k'] WHERE $arguments[key] < 0 OR isNaN($arguments[key])] AS key
  RETURN 'The argument ' + key + ' must be 0 or more.' AS problem, false AS not_found
  UNION ALL
  WITH $world AS name WHERE home IS NULL AND name IS NOT NULL
  WITH name, COLLECT {
    MATCH (known:World) WHERE known.name IS NOT NULL AND coalesce(known.name IN $arguments.among, true)
    RETURN known.name LIMIT 20000
  } AS names
  // include near_matches
  RETURN 'Unknown world "' + name + '".' + hint AS problem, true AS not_found
  UNION ALL
  WITH $arguments.submission AS name WHERE name IS NOT NULL AND NOT EXISTS { (:Run {id: name}) }
  RETURN 'Unknown submission "' + name + '". Give its SHA-256 or the id of its run.' AS problem, true AS not_found
  UNION ALL
  WITH asked_us WHERE $at IS NOT NULL AND asked_us IS NULL
  RETURN 'at must be a datetime, Unix seconds, or ISO 8601 text with an offset such as 2026-03-01T10:00:00Z.' AS problem,
    false AS not_found
  UNION ALL
  WITH asked_us WHERE asked_us < home.horizon_us
  RETURN 'This world keeps no history from before ' + toString(datetime.fromepochmillis(home.horizon_us / 1000)) + '.'
    AS problem, false AS not_found
  UNION ALL
  UNWIND ids AS name
  WITH name WHERE NOT EXISTS { MATCH (known:Entity {world: $world, id: name}) USING INDEX SEEK known:Entity(world, id) }
  OPTIONAL MATCH (alias:Alias {world: $world, id: name}) USING INDEX SEEK alias:Alias(world, id)
  // A large world is not read whole: ids that begin as this one does are sampled, at several lengths.
  WITH name, alias, COLLECT {
    UNWIND [name, toLower(name), left(name, size(name) * 3 / 4), left(name, size(name) / 2), ''] AS prefix
    CALL (prefix) {
      MATCH (known:Entity {world: $world}) USING INDEX SEEK known:Entity(world, id)
      WHERE known.id STARTS WITH prefix
      RETURN known.id AS id LIMIT 2000
    }
    RETURN id
  } AS names
  // include near_matches
  RETURN 'Unknown id "' + name + '" in world "' + $world + '".' + coalesce(' It stands for "' + alias.entity + '".', hint)
    AS problem, true AS not_found
  UNION ALL
  UNWIND ids AS wanted_id
  CALL (wanted_id) {
    // include moment
    // include by_id
    RETURN count(other) AS present
  }
  WITH wanted_id WHERE present = 0 AND NOT coalesce($arguments.may_be_gone, false)
  MATCH (gone:Entity {world: $world, id: wanted_id}) USING INDEX SEEK gone:Entity(world, id)
  RETURN '"' + wanted_id + CASE WHEN $at IS NULL
    THEN '" is not present' + coalesce(': it was last seen at ' + toString(gone.last_seen), '') + '. Ask at an earlier time.'
    ELSE '" was not present at that time.' END AS problem, true AS not_found
  UNION ALL
  WITH toLower(trim($arguments.label)) AS name WHERE name IS NOT NULL
  WITH name, COLLECT { MATCH (home)-[:SPEAKS]->(words:Vocabulary) UNWIND words.terms AS term RETURN term } + COLLECT {
    MATCH (known:Label {world: $world}) USING INDEX SEEK known:Label(world, name) WHERE known.name IS NOT NULL
    UNWIND known.terms AS term RETURN term
  } AS names
  WHERE NOT name IN names
  // include near_matches
  RETURN 'Unknown label "' + name + '" in world "' + $world + '".' + hint AS problem, true AS not_found
}
RETURN problem, not_found LIMIT 1
