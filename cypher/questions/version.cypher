// Changes with every write, and when a world is deleted and made again.
// include moment
RETURN [toString(world.created), toString(world.writes)] AS version
