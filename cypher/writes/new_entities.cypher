// Rows end with: the entity's own properties, its newest state's period or null, its tracks.
// include session
UNWIND $rows AS row
// include placed
CREATE (entity:Entity)
SET entity = properties, entity += row[3]
FOREACH (period IN [period IN [row[4]] WHERE period IS NOT NULL] |
  // include create_state
)
FOREACH (_ IN [_ IN [1] WHERE stated.status = 'absent'] | SET entity.vacated_cell = cell)
WITH session, entity, row[5] AS tracks, level, footprint
// include create_tracks
// include widen_grid
