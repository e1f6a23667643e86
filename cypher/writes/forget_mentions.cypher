// Removes an id from everything but frames, states and the entity itself. Returns who may be carrying it.
CALL () {
  MATCH (action:Action {world: $world}) USING INDEX action:Action(world, time_us)
  WHERE action.time_us IS NOT NULL AND $id IN [action.entity, action.by] + action.along
  WITH collect(action) AS actions, collect(CASE WHEN action.open AND action.by <> $id THEN action.by END) AS carriers
  FOREACH (action IN actions | SET action.along = [id IN action.along WHERE id <> $id],
    action.by = CASE WHEN action.by <> $id THEN action.by END)
  FOREACH (action IN [action IN actions WHERE action.entity = $id] | DETACH DELETE action)
  RETURN carriers
}
CALL () {
  MATCH (moment:Moment {world: $world}) USING INDEX moment:Moment(world, time_us)
  WHERE moment.time_us IS NOT NULL AND $id IN moment.ids
  SET moment.ids = [id IN moment.ids WHERE id <> $id]
}
CALL () {
  MATCH (correction:Correction {world: $world}) USING INDEX correction:Correction(world, number)
  WHERE correction.number IS NOT NULL AND $id IN correction.ids
  DETACH DELETE correction
}
CALL () {
  // include aliases
    AND alias.entity = $id
  DELETE alias
}
CALL () {
  MATCH (look:Look {world: $world}) USING INDEX look:Look(world, until_us)
  WHERE look.until_us IS NOT NULL AND $id IN look.unhidden
  SET look.unhidden = [id IN look.unhidden WHERE id <> $id]
}
RETURN carriers
