"""What is true of the warehouse, worked out from its files with shapely and none of Groundgraph."""

import csv
import math
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from shapely import Point, Polygon, affinity, box
from shapely.geometry.base import BaseGeometry

Row = dict[str, Any]
END = 120.0
_HERE = Path(__file__).parent
_PEOPLE = ("worker", "driver", "supervisor", "visitor")


def _cell(text: str) -> object:
    try:
        return float(text)
    except ValueError:
        return {"true": True, "false": False}.get(text, text)


def _read(name: str) -> list[Row]:
    with (_HERE / name).open(encoding="utf-8") as file:
        return [{key: _cell(text) for key, text in row.items() if text} for row in csv.DictReader(file)]


LAYOUT = {row["id"]: row for row in _read("layout.csv")}
ZONES = {zone["name"]: Polygon(zone["polygon"]) for zone in yaml.safe_load((_HERE / "zones.yaml").read_text())}
FRAMES: dict[float, dict[str, Row]] = {}
for _row in _read("tracks.csv"):
    FRAMES.setdefault(datetime.fromisoformat(_row["time"]).timestamp() % 3600, {})[_row["id"]] = _row


def row(id_: str, second: float = END) -> Row:
    return LAYOUT.get(id_) or FRAMES[second][id_]


def every(label: str, **attributes: object) -> list[str]:
    labels = _PEOPLE if label == "person" else (label,)
    rows = (each for each in (LAYOUT | FRAMES[END]).values() if each["label"] in labels)
    return sorted(each["id"] for each in rows if attributes.items() <= each.items())


def footprint(thing: Row) -> BaseGeometry:
    if "length" not in thing:
        return Point(thing["x"], thing["y"])
    upright = box(-thing["length"] / 2, -thing["width"] / 2, thing["length"] / 2, thing["width"] / 2)
    return affinity.translate(affinity.rotate(upright, thing.get("yaw_deg", 0)), thing["x"], thing["y"])


def gap(a: str, b: str, second: float = END) -> float:
    one, other = row(a, second), row(b, second)
    apart_z = abs(one["z"] - other["z"]) - (one.get("height", 0) + other.get("height", 0)) / 2
    return round(math.hypot(footprint(one).distance(footprint(other)), max(apart_z, 0)), 6)


def within(label: str, metres: float, *anchors: str, second: float = END) -> list[str]:
    return [each for each in every(label) if any(each != to and gap(each, to, second) <= metres for to in anchors)]


def by_distance(label: str, anchor: str, second: float = END) -> list[str]:
    return sorted((each for each in every(label) if each != anchor), key=lambda each: gap(each, anchor, second))


def inside(label: str, zone: str, second: float = END) -> list[str]:
    return [each for each in every(label) if ZONES[zone].contains(footprint(row(each, second)).centroid)]


def visitors(label: str, zone: str) -> list[str]:
    return sorted({each for second in FRAMES for each in inside(label, zone, second)})


def seconds_in(id_: str, zone: str) -> float:
    return sum(ZONES[zone].contains(footprint(row(id_, second)).centroid) for second in list(FRAMES)[1:]) / 2


def speeds(id_: str) -> dict[float, float]:
    places = {second: (frame[id_]["x"], frame[id_]["y"]) for second, frame in FRAMES.items()}
    return {end: math.dist(places[start], places[end]) / (end - start) for start, end in pairwise(places)}


def travelled(id_: str) -> float:
    return sum(speeds(id_).values()) / 2


def _spells(seconds: Iterable[float], holds: Callable[[float], bool]) -> list[tuple[float, float]]:
    spells: list[tuple[float, float]] = []
    for second in filter(holds, seconds):
        if spells and second - spells[-1][1] <= 1:
            spells[-1] = (spells[-1][0], second)
        else:
            spells.append((second, second))
    return spells


def near_misses() -> list[tuple[str, str, float, float]]:
    """Person, forklift, start and end."""
    return [
        (person, forklift, *spell)
        for person in every("person")
        for forklift in every("forklift")
        if row(person).get("drives") != forklift
        for spell in _spells(FRAMES, lambda second, a=person, b=forklift: gap(a, b, second) < 3)
    ]


def bare_headed_spells() -> list[tuple[str, float, float]]:
    return [
        (person, *spell)
        for person in every("person")
        for spell in _spells(FRAMES, lambda second, who=person: not row(who, second)["hard_hat"])
    ]
