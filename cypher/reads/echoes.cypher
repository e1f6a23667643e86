// The places at which sensors saw a still thing that a person merged into another.
// include aliases
  AND alias.centre IS NOT NULL
MATCH (other:Entity {world: $world, id: alias.entity})
USING INDEX SEEK other:Entity(world, id)
WHERE other.status = 'present'
RETURN alias.entity AS entity, alias.entity_centre AS entity_centre,
  [alias.id, [alias.label], alias.centre, alias.size, alias.rotation, 0.0, 0, null, null, 0, false] AS echo,
  // include matchable
  AS meant
