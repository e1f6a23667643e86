UNWIND $ids AS id
MATCH (entity:Entity {world: $world, id: id})
USING INDEX SEEK entity:Entity(world, id)
RETURN collect([
  id, entity.label, entity.number, entity.first_frame_us, entity.last_frame_us, entity.moving_since_us,
  entity.corrected_label, entity.standing, entity.carrying, entity.must_report,
  [(entity)<-[:OF]-(track) WHERE track.session = $session | [track.key, track.counter IS NOT NULL, track.number]]
]) AS dossiers
