// Changes with every write.
// include moment
RETURN world.version AS version
