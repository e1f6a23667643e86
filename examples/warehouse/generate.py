"""Writes layout.csv and tracks.csv: an invented 40 x 25 m warehouse, and two minutes of work in it."""

import csv
import math
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

Row = dict[str, object]
Route = list[tuple[float, float, float]]
"""Seconds, x and y of each waypoint."""

START = datetime(2026, 3, 3, 9, tzinfo=UTC)
SECONDS, FRAMES_PER_S = 120, 2
PALLET, BOX, FORKLIFT = (1.2, 1.0, 0.15), (0.55, 0.8, 0.5), (2.5, 1.2, 2.2)
GOODS = ("bolts", "paint", "paper", "cables", "filters")

FORKLIFT_ROUTES: dict[str, Route] = {
    "forklift-1": [
        (0, 12, 6), (6, 12, 6), (17, 27, 6), (23, 27, 13.25), (32, 16, 13.25), (48, 16, 13.25), (57, 5, 13.25),
        (63, 5, 6), (69, 12, 6), (88, 12, 6), (99, 27, 6), (105, 27, 13.25), (120, 14, 13.25),
    ],
    "forklift-2": [
        (0, 20, 22.1), (20, 20, 22.1), (32, 5, 22.1), (36, 5, 17.75), (44, 12, 17.75), (70, 12, 17.75),
        (75, 27, 17.75), (80, 27, 22.1), (87, 20, 22.1), (120, 20, 22.1),
    ],
}  # fmt: skip
WALKS: dict[str, Route] = {
    "worker-1": [(0, 33, 5.2), (50, 33, 5.2), (54, 33, 7.8), (120, 33, 7.8)],
    "worker-2": [(0, 21, 3.9), (40, 21, 3.9), (43, 21, 1), (54, 9, 1), (75, 9, 1), (90, 23.5, 1), (120, 23.5, 1)],
    "worker-3": [(0, 2, 10), (70, 2, 10), (78, 2, 13.25), (92, 10.5, 13.25), (120, 10.5, 13.25)],
    "worker-4": [(0, 36, 21), (60, 36, 21), (63, 36, 19), (68, 36, 15), (75, 35, 8), (78, 37, 7.8), (120, 37, 7.8)],
    "supervisor-1": [(0, 32, 14), (20, 32, 14), (26, 36, 15), (34, 36, 22), (120, 36, 22)],
    "visitor-1": [(0, 38.5, 14.5), (60, 38.5, 14.5), (70, 29.8, 11), (106, 29.8, 11), (112, 33, 12), (120, 33, 12)],
}


def box(id_: str, label: str, x: float, y: float, size: tuple[float, ...], base: float = 0, **more: object) -> Row:
    place = {"x": round(x, 3), "y": round(y, 3), "z": round(base + size[2] / 2, 3)}
    return {"id": id_, "label": label, **place, **dict(zip(("length", "width", "height"), size, strict=True)), **more}


def building() -> Iterator[Row]:
    yield box("wall-south", "wall", 20, -0.1, (40.4, 0.2, 7))
    yield box("wall-north", "wall", 20, 25.1, (40.4, 0.2, 7))
    yield box("wall-west", "wall", -0.1, 12.5, (0.2, 25, 7))
    yield box("wall-east", "wall", 40.1, 12.5, (0.2, 25, 7))
    yield box("exit-1", "exit", 0, 20, (0.1, 1.2, 2.1), facing_deg=0, color="green")
    yield box("exit-2", "exit", 40, 14.5, (0.1, 1.2, 2.1), facing_deg=180, color="green")
    for number, x in enumerate((6, 12, 18), 1):
        yield box(f"dock-door-{number}", "dock door", x, 0, (3, 0.1, 3.5), facing_deg=90, open=number == 2)
    for letter, y in zip("abcd", (11, 15.5, 20, 24.3), strict=True):
        yield box(f"rack-{letter}", "rack", 16.1, y, (16.2, 1.1, 4.5), capacity_kg=24_000)
    for number, (x, y) in enumerate(((33, 4), (37, 4), (37, 9)), 1):
        yield box(f"workbench-{number}", "workbench", x, y, (1.8, 0.8, 0.9))
    for number, (x, y) in enumerate(((0.1, 17.5), (39.9, 12), (25, 0.1)), 1):
        yield box(f"extinguisher-{number}", "fire extinguisher", x, y, (0.2, 0.2, 0.6), 0.9, color="red")
    yield box("panel-1", "electrical panel", 30, 24.9, (0.8, 0.2, 1.2), 0.8, facing_deg=-90, voltage=400)
    yield box("first-aid-1", "first aid kit", 39.9, 6.5, (0.2, 0.4, 0.3), 1.3, color="green")
    yield box("charger-1", "charger", 27.5, 24.7, (0.8, 0.6, 1.2), facing_deg=-90)
    yield box("pallet-jack-1", "pallet jack", 24.5, 2.8, (1.6, 0.6, 1.2), yaw_deg=30, color="yellow")
    yield box("ladder-1", "ladder", 2.5, 24.6, (0.6, 0.8, 3))
    for number, (x, y) in enumerate(((x, y) for y in (6, 13.25, 20) for x in (8, 16, 24, 34)), 1):
        yield box(f"sprinkler-{number}", "sprinkler", x, y, (0.1, 0.1, 0.1), 6.4)
    # The cage: two walls of the building, and fences that leave a gate at x = 36.
    yield box("fence-1", "fence", 33, 21.5, (0.05, 7, 2.4))
    yield box("fence-2", "fence", 34.2, 18, (2.4, 0.05, 2.4))
    yield box("fence-3", "fence", 38.3, 18, (3.4, 0.05, 2.4))
    for number, (x, color) in enumerate(((37.6, "blue"), (38.4, "blue"), (39.2, "red")), 1):
        yield box(f"drum-{number}", "drum", x, 24.3, (0.6, 0.6, 0.9), color=color, flammable=color == "red")


def stock(chance: random.Random) -> Iterator[Row]:
    on_the_floor = [(1.4, 20.6), (2.6, 22.6), (4, 2.8), (5.6, 2.8), (15, 2.8), (16.6, 2.8), (18.2, 2.8), (30.5, 2)]
    slots = [(8.9 + 1.8 * bay, y, base) for y in (11, 15.5, 20, 24.3) for base in (0, 2.2) for bay in range(9)]
    places = [(x, y, 0.0) for x, y in on_the_floor] + sorted(chance.sample(slots, 40), key=slots.index)
    boxes = 0
    for number, (x, y, base) in enumerate(places, 1):
        load = chance.choice((0, 1, 2, 2))
        goods = {"goods": chance.choice(GOODS)} if load else {}
        weight_kg = 25 + load * chance.randrange(80, 400)
        yield box(
            f"pallet-{number}", "pallet", x, y, PALLET, base, weight_kg=weight_kg, damaged=number % 13 == 4, **goods
        )
        for side in (-0.3, 0.3)[:load]:
            boxes += 1
            yield box(f"box-{boxes}", "box", x + side, y, BOX, base + PALLET[2], fragile=chance.random() < 0.15)


def along(route: Route, second: float) -> tuple[float, float, float]:
    """Position and heading. A vehicle that stops keeps the heading it had."""
    heading_deg = 0.0
    for (start, x0, y0), (end, x1, y1) in pairwise(route):
        if (x0, y0) != (x1, y1):
            heading_deg = math.degrees(math.atan2(y1 - y0, x1 - x0))
        if second <= end:
            share = (second - start) / (end - start)
            return x0 + share * (x1 - x0), y0 + share * (y1 - y0), round(heading_deg, 1)
    raise ValueError(f"The route ends before {second} s.")


def tracks(chance: random.Random) -> Iterator[Row]:
    for frame in range(SECONDS * FRAMES_PER_S + 1):
        second = frame / FRAMES_PER_S
        time = {"time": (START + timedelta(seconds=second)).isoformat(timespec="milliseconds")}
        for number, (id_, route) in enumerate(FORKLIFT_ROUTES.items(), 1):
            x, y, heading_deg = along(route, second)
            yield time | box(id_, "forklift", x, y, FORKLIFT, yaw_deg=heading_deg, facing_deg=heading_deg)
            seat = {"x": round(x, 3), "y": round(y, 3), "z": 1.0, "hard_hat": True, "vest": True, "drives": id_}
            yield time | {"id": f"driver-{number}", "label": "driver"} | seat
        for id_, route in WALKS.items():
            x, y, _ = along(route, second)
            place = {"x": round(x + chance.gauss(0, 0.01), 3), "y": round(y + chance.gauss(0, 0.01), 3), "z": 0.0}
            bare_headed = id_ == "visitor-1" or (id_ == "worker-2" and 55 <= second < 70)
            worn = {"hard_hat": not bare_headed, "vest": id_ != "worker-4"}
            yield time | {"id": id_, "label": id_.rpartition("-")[0]} | place | worn


def write(path: Path, rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n")
        writer.writeheader()
        for row in rows:
            writer.writerow({key: str(cell).lower() if isinstance(cell, bool) else cell for key, cell in row.items()})


if __name__ == "__main__":
    seeded = random.Random(7)
    write(Path(__file__).with_name("layout.csv"), [*building(), *stock(seeded)])
    write(Path(__file__).with_name("tracks.csv"), list(tracks(seeded)))
