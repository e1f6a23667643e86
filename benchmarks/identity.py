"""How well sightings with no id find their entities: real rooms seen again, and real walks with their ids removed.

python -m benchmarks.identity [--rooms N] [--seed N]
"""

import argparse
import csv
import json
import math
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.harness import SHARED_DATA, own_database, show
from graph_service import BadInput, Database, World

Row = dict[str, Any]

NOISE_M = 0.03
_SIDES = ("length", "width", "height")
_FIRST_VISIT, _SECOND_VISIT = 1_700_000_000, 1_700_086_400


def rejoined(world: World, room: Sequence[Row], chance: random.Random, *, shifted: bool) -> Counter[str]:
    """Counts `sightings`, those `right`, entities marked `absent` and loads `refused`, when a tenth is missing."""
    scan = _seen_again(chance.sample(room, len(room) - round(len(room) / 10)), chance)
    _load(world, room)
    try:
        _load(world, _shifted(scan, chance) if shifted else scan, since=_SECOND_VISIT, align=shifted or None)
    except BadInput:
        return Counter(sightings=len(scan), refused=1)
    present = {entity.id: entity.attributes.get("truth") for entity in world.entities()}
    right = sum(truth == f"#{entity_id}" for entity_id, truth in present.items())
    return Counter(sightings=len(scan), right=right, absent=sum(row["id"] not in present for row in room))


def diff_is_exact(world: World, room: Sequence[Row], stranger: Row, chance: random.Random) -> bool:
    """Whether `diff` names just the thing moved 1 m, the one removed and the stranger added."""
    moved, removed, *others = chance.sample(room, len(room))
    heading = chance.uniform(0, math.tau)
    changed = [moved | {"x": moved["x"] + math.cos(heading), "y": moved["y"] + math.sin(heading)}, *others]
    _load(world, room)
    try:
        _load(world, _seen_again([*changed, stranger | {"id": "stranger"}], chance), since=_SECOND_VISIT, complete=True)
    except BadInput:
        return False
    diff = world.diff(_FIRST_VISIT, _SECOND_VISIT)
    added = [world.entity(change.id).attributes.get("truth") for change in diff.added]
    named = (added, [change.id for change in diff.removed], [change.id for change in diff.moved])
    return named == (["#stranger"], [removed["id"]], [moved["id"]])


def idf1(world: World, walks: Sequence[Row]) -> float:
    """The share of sightings that keep their person, under the best one-to-one pairing of people with entities."""
    _load(world, [{key: value for key, value in row.items() if key != "id"} for row in walks])
    truth = {(round(row["time"], 3), row["x"], row["y"]): row["id"] for row in walks}
    entities = {entity.id for time in {row["time"] for row in walks} for entity in world.at(time).entities()}
    shared = Counter(
        (truth[round(waypoint.time.timestamp(), 3), *waypoint.position[:2]], entity_id)
        for entity_id in entities
        for waypoint in world.trajectory(entity_id).waypoints
        if waypoint.time
    )
    overlap = np.array([[shared[person, entity_id] for entity_id in entities] for person in set(truth.values())])
    return float(2 * overlap[linear_sum_assignment(overlap, maximize=True)].sum() / (len(walks) + overlap.sum()))


def _seen_again(rows: Sequence[Row], chance: random.Random) -> list[Row]:
    """Shuffled, with noise on each coordinate and side. The id is kept only as an attribute, which matching ignores."""
    return [
        {"label": row["label"], "truth": f"#{row['id']}"}
        | {axis: chance.gauss(row[axis], NOISE_M) for axis in "xyz"}
        | {side: abs(chance.gauss(row[side], NOISE_M)) for side in _SIDES}
        for row in chance.sample(rows, len(rows))
    ]


def _shifted(scan: Sequence[Row], chance: random.Random) -> list[Row]:
    heading, turn = chance.uniform(0, math.tau), math.radians(5)
    return [
        row
        | {
            "x": row["x"] * math.cos(turn) - row["y"] * math.sin(turn) + 0.5 * math.cos(heading),
            "y": row["x"] * math.sin(turn) + row["y"] * math.cos(turn) + 0.5 * math.sin(heading),
            "yaw_deg": 5,
        }
        for row in scan
    ]


def _load(world: World, rows: Sequence[Row], **options: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.json"
        path.write_text(json.dumps(rows), encoding="utf-8")
        world.load(path, **options)


def read_rows(path: Path, numbers: Sequence[str]) -> dict[str, list[Row]]:
    """By world."""
    worlds: defaultdict[str, list[Row]] = defaultdict(list)
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            stated = {"id": row["id"], "label": row["label"]} | {name: float(row[name]) for name in numbers}
            worlds[row.get("world", "default")].append(stated)
    return worlds


@contextmanager
def _scratch_world(database: Database) -> Iterator[World]:
    world = World(f"identity-{uuid4().hex}", database)
    yield world
    world.delete()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, help="Use only the first N rooms.")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    rooms = list(read_rows(SHARED_DATA / "rooms" / "scannet_val.csv", (*"xyz", *_SIDES)).values())[: arguments.rooms]
    with own_database() as database:
        for what, shifted in (("Rooms seen again", False), ("Shifted 0.5 m and turned 5 degrees, with --align", True)):
            total: Counter[str] = Counter()
            for room in rooms:
                with _scratch_world(database) as world:
                    total += rejoined(world, room, chance, shifted=shifted)
            share = f"{total['right'] / total['sightings']:.2%} of {total['sightings']:,} rejoin"
            show(what, f"{share}; {total['absent']} marked absent; {total['refused']} loads refused")
        exact = 0
        for room in rooms:
            stranger = chance.choice(chance.choice([other for other in rooms if other is not room]))
            with _scratch_world(database) as world:
                exact += diff_is_exact(world, room, stranger, chance)
        show("One moved, one removed, one added: diff is exact", f"{exact / len(rooms):.1%} of {len(rooms)} rooms")
        with _scratch_world(database) as world:
            walks = read_rows(SHARED_DATA / "tracks" / "eth.csv", ("time", *"xyz"))["default"]
            show("ETH pedestrians with no ids: IDF1", f"{idf1(world, walks):.3f}")


if __name__ == "__main__":
    main()
