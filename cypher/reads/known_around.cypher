// Tiles are [x, y, half width, reach]. Absent things are included, since one that comes back is not a new thing.
// include moment
UNWIND $tiles AS tile
WITH *, [tile[0], tile[1], 0.0, tile[2], tile[2], EDGE_OF_GRID_M] AS a, tile[3] AS reach, null AS labels
CALL (*) {
  // include candidates
  RETURN other
  UNION ALL
  WITH * WHERE $at IS NULL
  WITH *, world.grid_reach AS grid_reach
  // include windows
  MATCH (other:Entity {world: $world})
  USING INDEX SEEK other:Entity(world, vacated_cell)
  WHERE first_cell <= other.vacated_cell <= last_cell
  RETURN other
}
WITH other.id AS id, head(collect(other)) AS other ORDER BY id
RETURN collect(
  // include matchable
) AS things
