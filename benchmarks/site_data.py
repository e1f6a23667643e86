"""A large site: real rooms, each turned at random, on a 9 m grid."""

import csv
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from benchmarks.harness import SHARED_DATA
from graph_service import Database, World
from perception.geometry import multiply, rotate, yaw_quaternion
from perception.source import Source
from perception.spool import Spool

COLUMNS = ("id", "label", "x", "y", "z", "length", "width", "height", "qw", "qx", "qy", "qz")
ROOM_PITCH_M = 9.0
Box = tuple[str, str, float, float, float, float, float, float, float, float, float, float]


def side_m(boxes: int) -> float:
    return math.ceil(math.sqrt(boxes / 30)) * ROOM_PITCH_M


def write_site(path: Path, boxes: int, seed: int = 1, *, upright_only: bool = True) -> None:
    """Box i has the id `b{i}`. The rooms are the public ones where they are at hand, and otherwise made up.

    Rooms with tilted boxes are left out by default, because a footprint in PostGIS cannot stand for those.
    """
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        writer.writerows(islice(_endless(side_m(boxes), seed, upright_only), boxes))


def site_name(boxes: int, seed: int) -> str:
    return f"site-{boxes}-{seed}"


def site_file(database: Database, boxes: int, seed: int) -> Path:
    """Kept in the server's home, and so for as long as the world that is loaded from it."""
    path = database.settings.home / f"{site_name(boxes, seed)}.csv"
    if not path.exists():
        write_site(path.with_suffix(".part"), boxes, seed)
        path.with_suffix(".part").rename(path)
    return path


def load_site(database: Database, boxes: int, seed: int = 1) -> World:
    world = World(site_name(boxes, seed), database)
    if not any(each.name == world.name and not each.unfinished_sessions for each in World.all(database)):
        world.load(site_file(database, boxes, seed))
    return world


def _endless(side: float, seed: int, upright_only: bool) -> Iterator[Box]:
    chance, numbers, across = random.Random(seed), count(), round(side / ROOM_PITCH_M)
    rooms = _public_rooms(upright_only) or [_made_up_room(chance) for _ in range(500)]
    for place in count():
        turn = yaw_quaternion(chance.uniform(0, 360))
        east, north = place % across * ROOM_PITCH_M, place // across * ROOM_PITCH_M
        for _, label, x, y, z, length, width, height, qw, qx, qy, qz in chance.choice(rooms):
            x, y, z = rotate(turn, (x, y, z))
            centre = (round(x + east, 4), round(y + north, 4), round(z, 4))
            yield (f"b{next(numbers)}", label, *centre, length, width, height, *multiply(turn, (qw, qx, qy, qz)))


def _public_rooms(upright_only: bool) -> list[list[Box]]:
    rooms: defaultdict[str, list[Box]] = defaultdict(list)
    with Spool("default") as spool:
        for path in sorted((SHARED_DATA / "rooms").glob("*.csv")):
            spool.add_file(path, Source())
        spool.seal()
        for world in spool.worlds():
            for batch in spool.batches(world.name, 10_000):
                for seen in batch:
                    shape = (*(seen.size or (0, 0, 0)), *(seen.rotation or (1, 0, 0, 0)))
                    rooms[world.name].append(("", seen.label, seen.x, seen.y, seen.z or 0.0, *shape))
    return [room for room in rooms.values() if not (upright_only and any(box[9] or box[10] for box in room))]


def _made_up_room(chance: random.Random) -> list[Box]:
    room: list[Box] = [("", "floor", 0, 0, 0.05, 6, 5, 0.1, 1, 0, 0, 0)]
    room += [("", "wall", x, 0, 1.25, 0.15, 5, 2.5, 1, 0, 0, 0) for x in (-3, 3)]
    room += [("", "wall", 0, y, 1.25, 6, 0.15, 2.5, 1, 0, 0, 0) for y in (-2.5, 2.5)]
    for _ in range(25):
        label = chance.choice(("chair", "table", "cabinet", "box", "shelf", "trash can", "door", "window"))
        length, width, height = (round(chance.uniform(0.2, 1.4), 3) for _ in range(3))
        x, y = chance.uniform(-2.5, 2.5), chance.uniform(-2, 2)
        room.append(("", label, x, y, 0.1 + height / 2, length, width, height, 1, 0, 0, 0))
    return room
