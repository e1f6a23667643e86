// ground.fixes(error :: STRING, exact = null :: BOOLEAN) :: (diff :: STRING, summary :: STRING, signature :: STRING, worked :: INTEGER, tried :: INTEGER, runs :: LIST<STRING>)
// The patches that got a script past an error, the most proven first. `error` is part of its message, or a text that
// holds the message, such as a traceback; with `exact`, it is the error's signature.
CALL () {
  MATCH (patch:Patch {signature: $error}) RETURN patch
  UNION
  WITH toLower($error) AS said WHERE NOT coalesce($exact, false)
  MATCH (patch:Patch)-[:WAS_DERIVED_FROM]->(error:Error)
  WHERE toLower(error.message) CONTAINS said OR said CONTAINS toLower(error.message)
  RETURN patch
}
MATCH (patch)<-[:USED]-(:Attempt)-[:WAS_STARTED_BY]->(run:Run)
WITH patch, run ORDER BY run.started DESC
WITH patch.diff AS diff, patch.signature AS signature, head(collect(patch.summary)) AS summary, count(*) AS tried,
  collect(CASE WHEN patch.worked THEN run.id END) AS runs, max(run.started) AS latest
WHERE size(runs) > 0
ORDER BY size(runs) DESC, tried, latest DESC
RETURN diff, summary, signature, size(runs) AS worked, tried, runs
