import gzip
import json
import math
import re
import threading
from collections import Counter
from pathlib import Path

import pytest

from graph_service import BadInput, NotFound, World
from graph_service.backup import kinds
from graph_service.resources import CYPHER, SCHEMA

START = 1_700_000_000
RULES = [
    {"name": "clear", "every": "person", "must": {"keep": "1 m", "from": {"label": "forklift", "in": "bay"}}},
    {"name": "handy", "every": "pallet", "must": {"be_within": "9 m", "of": "mug", "by": "walking"}},
]
OWN_NODES = """
MATCH (start) WHERE start.world = $world OR start:World AND start.name = $world
UNWIND [start] + [(start)--(part) WHERE part.world IS NULL | part]
  + [(start)-[:ALL_OF|ANY_OF|WHERE*]->(part) | part] AS node
WITH DISTINCT node
"""


def described(node):
    """Cypher's own text for each value, so that a changed type or time zone shows."""
    return f"""[labels({node}), [key IN keys({node}) WHERE NOT key IN ['world', 'writes', 'version']
      AND NOT ({node}:World AND key = 'name')
      | [key, valueType({node}[key]), coalesce(toStringOrNull({node}[key]), {node}[key])]]]"""


def graph_of(world):
    def key(node):
        return str((node[0], sorted(node[1], key=lambda each: each[0])))

    query = f"""{OWN_NODES} RETURN {described("node")},
      [(node)-[edge]->(other) | [type(edge), properties(edge), {described("other")}]]"""
    rows = world.database.run_own_cypher(query, {"world": world.name}, may_write=False)
    return Counter(
        (key(node), *sorted((kind, str(sorted(stored.items())), key(other)) for kind, stored, other in edges))
        for node, edges in rows
    )


def node_count(database):
    """But for answers, which an earlier test may still be storing."""
    return database.run_own_cypher("MATCH (node:!Answer&!Step) RETURN count(node)", {}, may_write=False)[0][0]


@pytest.fixture(scope="module")
def dock(new_world, table):
    world, size = new_world(), {"length": 1, "width": 1, "height": 1}
    world.load(table({"id": f"pallet-{n}", "label": "pallet", "x": 2 * n, "y": 5, **size} for n in range(12)))
    world.load(table([{"id": "mug", "label": "mug", "x": 0, "y": 5, "z": 1.05, **dict.fromkeys(size, 0.1)}]))
    tracks = [
        {"id": name, "label": label, "x": x + speed * step, "y": 0, "time": START + step / 2, "hard_hat": True}
        for step in range(20)
        for name, label, x, speed in (("ann", "person", 0, 0.5), ("lift", "forklift", 5, 0))
    ]
    world.add_zones([{"name": "bay", "polygon": [[-1, -1], [9, -1], [9, 6], [-1, 6]]}])
    world.add_rules(RULES)
    world.load(table(tracks))
    world.acknowledge(world.incidents()[0].number, "Spoke to the driver.")
    scan = [{"id": "pallet-1", "label": "pallet", "x": 2, "y": 8, "time": START + 5, **size}]
    world.load(table(scan), coverage={"region": {"polygon": [[1, 7], [3, 7], [3, 9], [1, 9]]}})
    world.relabel("pallet-2", "crate")
    world.bind_tag("tag-7", "lift")
    world.move("pallet-3", 6, 9, by="ann", time=START + 9)
    world.ask("How far is pallet-4 from the mug?")
    world.database.deferred.flush()
    return world


@pytest.fixture(scope="module")
def file(dock, tmp_path_factory):
    path = tmp_path_factory.mktemp("backups") / "dock.backup"
    dock.backup(path)
    return path


def edited(file, path, change):
    lines = [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]
    change(lines)
    path.write_bytes(gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode()))
    return path


def test_a_restored_world_is_the_same_graph_and_goes_on(dock, file, world):
    world.restore(file)
    assert graph_of(world) == graph_of(dock)
    assert list(world.at(START + 2).export()) == list(dock.at(START + 2).export())
    assert (world.incidents(), world.check()) == (dock.incidents(), dock.check())
    world.observe([{"id": "ann", "label": "person", "x": 9.5, "y": 0, "time": START + 10}])
    assert len(world.trajectory("ann").waypoints) == len(dock.trajectory("ann").waypoints) + 1


def test_pages_may_end_anywhere(dock, world, tmp_path, monkeypatch):
    for label, paging in kinds.INDEXED.items():
        monkeypatch.setitem(kinds.INDEXED, label, paging._replace(size=2))
    dock.backup(tmp_path / "paged")
    world.restore(tmp_path / "paged")
    assert graph_of(world) == graph_of(dock)


def test_every_kind_of_node_and_edge_is_covered():
    sources = [*CYPHER.rglob("*.cypher"), *(SCHEMA / "migrations").iterdir()]
    text = re.sub(r"//.*", "", "\n".join(path.read_text(encoding="utf-8") for path in sources))
    labels = set(re.findall(r"\(\w*:([A-Z][a-z]\w*)", text))
    types = {kind for kinds_named in re.findall(r"\[\w*:([A-Z_|]+)", text) for kind in kinds_named.split("|")}
    of_runs = {"Run", "Dataset", "LeakFinding", "Library", "Attempt", "Script", "Patch", "Error", "Score", "ModelCall"}
    of_models = {"ModelFigure", "ModelLimit", "ModelEvent", "Canary"}
    assert labels - {"Store", "Token", "DeletedWorld", "Submission", *of_models, *of_runs} == kinds.NODES
    assert {kind for kind in types if not kind.startswith("WAS_")} == kinds.EDGES


def test_every_type_of_property_survives(new_world, world, tmp_path):
    world.observe([{"id": "a", "label": "box", "x": 0, "y": 0}])
    values = {
        "largest": "9223372036854775807", "whole": "2.0", "endless": "[1.5, $endless, -$endless]", "nan": "NaN",
        "text": "'null \\n é'", "none": "[]", "flags": "[true, false]", "raw": "$raw", "day": "date('2026-03-01')",
        "utc": "datetime('2026-03-01T10:00:00.123456789Z')", "offset": "datetime('2026-03-01T10:00-03:30')",
        "zoned": "datetime('2026-10-25T02:30+01:00[Europe/Berlin]')", "local": "localdatetime('2026-03-01T10:00')",
        "clock": "time('10:00+02:00')", "long": "duration('P1M2DT3.000000004S')",
        "places": "[point({x: 1, y: 2}), point({x: 3, y: 4})]", "globe": "point({latitude: 52.5, longitude: 13.4})",
    }  # fmt: skip
    stated = ", ".join(f"{name}: {value}" for name, value in values.items())
    change = f"MATCH (entity:Entity {{world: $world}}) SET entity += {{{stated}}}"
    world.database.run_own_cypher(change, {"world": world.name, "raw": b"\0\xff", "endless": math.inf}, may_write=True)
    world.backup(tmp_path / "types")
    copy = new_world()
    copy.restore(tmp_path / "types")
    assert graph_of(copy) == graph_of(world)


def test_a_backup_taken_during_a_stream_shows_one_moment(new_world, world, tmp_path):
    def send(step):
        world.observe([{"id": name, "label": "person", "x": step, "y": 0, "time": START + step} for name in "ab"])

    def stream():
        for step in range(1, 10_000):
            if done.is_set():
                return
            send(step)

    send(0)
    done, writer = threading.Event(), threading.Thread(target=stream)
    writer.start()
    try:
        for number in range(3):
            world.backup(tmp_path / str(number))
    finally:
        done.set()
        writer.join()
    for number in range(3):
        copy = new_world()
        copy.restore(tmp_path / str(number))
        steps = [waypoint.position[0] for waypoint in copy.trajectory("a").waypoints]
        assert steps == list(range(len(steps)))
        assert copy.entity("b").position[0] == steps[-1] == copy.scene.record().clock_us / 1e6 - START


def test_a_world_that_exists_is_not_overwritten(dock, file):
    before = graph_of(dock)
    with pytest.raises(BadInput, match="Restore under another name"):
        dock.restore(file)
    assert graph_of(dock) == before


def test_an_unknown_world_leaves_no_file(world, tmp_path):
    with pytest.raises(NotFound):
        world.backup(tmp_path / "nothing")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[0].update(version=2), "newer format"),
        (lambda lines: lines[0].update(store_format=999), "newer format"),
        (lambda lines: lines.pop(), "its end is missing"),
        (lambda lines: lines.pop(-2), "do not add up"),
        (lambda lines: lines[-2]["nodes"][0].__setitem__(1, "Store"), "a world has no 'Store'"),
        (lambda lines: lines[-2]["edges"].append([1, "X]->() DELETE", 2, {}]), "a world has no"),
        (lambda lines: lines[-2]["nodes"][0][2].update(odd={"a": 1}), "no known type"),
        (lambda lines: lines[2]["edges"][0].__setitem__(0, 2**60), "belongs to nothing"),
    ],
)
@pytest.mark.alone
def test_a_newer_or_altered_file_is_refused_and_leaves_nothing(file, world, tmp_path, change, message):
    before = node_count(world.database)
    with pytest.raises(BadInput, match=f"altered.backup: .*{message}"):
        world.restore(edited(file, tmp_path / "altered.backup", change))
    assert node_count(world.database) == before
    assert world.name not in [each.name for each in World.all(world.database)]


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-20], lambda data: data[:900] + b"\xaa\x55" + data[902:], lambda _: b"", bytes.hex]
)
def test_a_damaged_file_is_refused_by_name(file, world, tmp_path, spoil):
    spoiled = spoil(file.read_bytes())
    (tmp_path / "spoiled").write_bytes(spoiled if isinstance(spoiled, bytes) else spoiled.encode())
    with pytest.raises(BadInput, match="spoiled: is damaged"):
        world.restore(tmp_path / "spoiled")


def test_the_commands_move_a_world_to_a_server_at_a_uri(groundgraph, world, tmp_path, settings):
    world.observe([{"id": "a", "label": "box", "x": 0, "y": 0}])
    written = groundgraph("backup", tmp_path / "moved", "--world", world.name, "--json")
    world.delete()
    server = json.loads(groundgraph("status", "--json").stdout)
    password = settings.neo4j_password or Path(server["password_file"]).read_text(encoding="utf-8").strip()
    login = {"NEO4J_URI": server["bolt"], "NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": password}
    restored = groundgraph("restore", tmp_path / "moved", "--json", **login)
    assert json.loads(restored.stdout) == json.loads(written.stdout)
    assert world.count("box") == 1
