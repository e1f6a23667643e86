"""200 movers that wander over a site, and the rules that they break."""

import math
import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow
import pyarrow.parquet

from benchmarks.site_data import side_m
from graph_service.scene.clock import US_PER_S

PEOPLE, FORKLIFTS = 180, 20
MOVERS = PEOPLE + FORKLIFTS
# Some scanned rooms have a "person" standing in them, so the moving people are workers.
MOVING_LABELS = ("worker", "forklift")
START_US = 1_700_000_000 * US_PER_S
_BUSY_SIDE_M = 150.0
_FRAMES_PER_WRITE = 500

Frame = tuple[int, list[dict[str, Any]]]


class Clearance(NamedTuple):
    name: str
    subject: str
    other: str
    limit_m: float

    def stated(self, rate_hz: int) -> dict[str, Any]:
        must, incident = {"keep": f"{self.limit_m} m", "from": self.other}, {"gap": f"{gap_us(rate_hz) / US_PER_S} s"}
        return {"name": self.name, "every": self.subject, "must": must, "incident": incident}


MOVING_RULES = (
    Clearance("forklift-clearance", "worker", "forklift", 3.0),
    Clearance("forklifts-off-doors", "forklift", "door", 0.5),
)
RULES = (*MOVING_RULES, Clearance("doors-clear", "chair", "door", 0.5))


def gap_us(rate_hz: int) -> int:
    """What closes an incident. It is no whole number of frames, so that neither side's reading of "exactly" decides."""
    return round(max(rate_hz - 0.5, 1.5) * US_PER_S / rate_hz)


def frames(boxes: int, seed: int, *, after_us: int, rate_hz: int) -> Iterator[Frame]:
    """They keep to one part of a large site, so that they meet as often whatever its size."""
    side, chance, time_us = min(side_m(boxes), _BUSY_SIDE_M), random.Random(seed), after_us
    truck = {"length": 2.5, "width": 1.2, "height": 2.2}
    movers: list[dict[str, Any]] = [{"id": f"f{n}", "label": "forklift", "z": 1.1, **truck} for n in range(FORKLIFTS)]
    movers += [{"id": f"p{n}", "label": "worker", "z": 1.0} for n in range(PEOPLE)]
    for mover in movers:
        mover |= {"x": chance.uniform(0, side), "y": chance.uniform(0, side), "yaw_deg": chance.uniform(0, 360)}
    while True:
        time_us += US_PER_S // rate_hz
        for mover in movers:
            is_outside = not (0 <= mover["x"] <= side and 0 <= mover["y"] <= side)
            homeward = math.degrees(math.atan2(side / 2 - mover["y"], side / 2 - mover["x"]))
            mover["yaw_deg"] = homeward if is_outside else mover["yaw_deg"] + chance.gauss(0, 5)
            step = (1.4 if mover["label"] == "worker" else 2.5) / rate_hz
            mover["x"] += step * math.cos(math.radians(mover["yaw_deg"]))
            mover["y"] += step * math.sin(math.radians(mover["yaw_deg"]))
        yield time_us, [mover | {"time": time_us / US_PER_S} for mover in movers]


def write_tracks(path: Path, stream: Iterable[Frame]) -> None:
    """As Parquet. Its columns are those of a frame's first row, which is a forklift's and so has them all."""
    remaining = iter(stream)
    first = pyarrow.Table.from_pylist(next(remaining)[1])
    with pyarrow.parquet.ParquetWriter(path, first.schema) as file:
        file.write_table(first)
        while rows := [row for _, frame in islice(remaining, _FRAMES_PER_WRITE) for row in frame]:
            file.write_table(pyarrow.Table.from_pylist(rows))
