// ground.leaks(kind = null :: STRING) :: (run :: STRING, competition :: STRING, kind :: STRING, rows :: INTEGER, detail :: STRING, known :: BOOLEAN, exploited :: BOOLEAN)
// The runs that used data with a leak, newest first. `known` is false where only another run's audit of the same files
// found it, so this run did not keep it out.
MATCH (finding:LeakFinding {is_leak: true}) WHERE $kind IS NULL OR finding.kind = $kind
WITH finding, [(finding)-[:WAS_DERIVED_FROM]->(dataset:Dataset) | dataset] AS datasets
WITH finding, datasets, head(datasets) AS one
MATCH (run:Run)-[:USED]->(one)
// A leak lies between files: the same train.csv with another test.csv may have none.
WHERE run.targets = finding.targets AND all(dataset IN datasets WHERE EXISTS { (run)-[:USED]->(dataset) })
WITH DISTINCT run, finding, EXISTS { (run)-[:USED]->(finding) } AS known
ORDER BY run.started DESC, finding.kind
RETURN run.id AS run, run.competition AS competition, finding.kind AS kind, finding.rows AS rows,
  finding.detail AS detail, known, known AND run.exploit_leaks AS exploited
