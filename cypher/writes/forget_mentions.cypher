// Removes an id from everything but frames, states and the entity itself. Returns who may be carrying it.
CALL () {
  MATCH (action:Action {world: $world}) USING INDEX SEEK action:Action(world, time_us)
  WHERE action.time_us IS NOT NULL AND $id IN [action.entity, action.by] + action.along
  WITH collect(action) AS actions, collect(CASE WHEN action.open AND action.by <> $id THEN action.by END) AS carriers
  FOREACH (action IN actions | SET action.along = [id IN action.along WHERE id <> $id],
    action.by = CASE WHEN action.by <> $id THEN action.by END)
  FOREACH (action IN [action IN actions WHERE action.entity = $id] | DETACH DELETE action)
  RETURN carriers
}
CALL () {
  MATCH (moment:Moment {world: $world}) USING INDEX SEEK moment:Moment(world, time_us)
  WHERE moment.time_us IS NOT NULL AND $id IN moment.ids
  SET moment.ids = [id IN moment.ids WHERE id <> $id]
}
CALL () {
  MATCH (correction:Correction {world: $world}) USING INDEX SEEK correction:Correction(world, number)
  WHERE correction.number IS NOT NULL AND $id IN correction.ids
  DETACH DELETE correction
}
CALL () {
  // include aliases
    AND alias.entity = $id
  DELETE alias
}
CALL () {
  MATCH (look:Look {world: $world}) USING INDEX SEEK look:Look(world, until_us)
  WHERE look.until_us IS NOT NULL AND $id IN look.unhidden
  SET look.unhidden = [id IN look.unhidden WHERE id <> $id]
}
CALL () {
  // The id as a whole word, in the answer or in any prompt or reply that led to it.
  WITH '(?su)(.*[^\\w-])?\\Q' + replace($id, '\\E', '\\E\\\\E\\Q') + '\\E([^\\w-].*)?' AS word
  MATCH (answer:Answer {world: $world}) USING INDEX SEEK answer:Answer(world, id) WHERE answer.id IS NOT NULL
  WITH word, answer, [(answer)-[:TOOK]->(step:Step) | step] AS steps
  WHERE EXISTS { (answer)-[:USED]->(:Entity {id: $id}) } OR any(
    text IN [answer.question, answer.whole] + [step IN steps | step.input + ' ' + step.output]
    WHERE text CONTAINS $id AND text =~ word)
  FOREACH (node IN steps + answer | DETACH DELETE node)
}
RETURN carriers
