// The first changes with every write. The second changes with all but those that only add moving things' frames.
OPTIONAL MATCH (world:World {name: $world})
USING INDEX SEEK world:World(name)
RETURN world.version AS version, world.history_version AS history_version
