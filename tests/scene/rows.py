"""Observation rows, and ways to compare worlds."""

T0 = 1_700_000_000


def point(id, x, y=0, t=None, label="person", **more):
    """`t` is in seconds after T0. With an id of None the row is anonymous."""
    row = {"id": id, "label": label, "x": x, "y": y, "time": None if t is None else T0 + t} | more
    return {key: value for key, value in row.items() if value is not None}


def box(id, x, y=0, t=None, label="crate", size=(1, 1, 1), **more):
    return point(id, x, y, t, label, **dict(zip(("length", "width", "height"), size, strict=True)), **more)


def present(world, t=None):
    return {entity.id for entity in world.at(None if t is None else T0 + t).entities()}


def xs(world, t=None):
    return {entity.id: round(entity.position[0], 6) for entity in world.at(None if t is None else T0 + t).entities()}


def snapshot(world, times):
    """Everything that can be exported, now and at each time."""
    return [list(world.at(None if t is None else T0 + t).export()) for t in (None, *times)]


def edges(world, kind):
    query = f"MATCH (a:Entity {{world: $world}})-[edge:{kind}]->(b) RETURN a.id, b.id, edge.distance"
    rows = world.database.run_own_cypher(query, {"world": world.name}, may_write=False)
    assert len({(a, b) for a, b, _ in rows}) == len(rows)
    return {(a, b): distance for a, b, distance in rows}
