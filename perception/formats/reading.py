"""What a format's reader is given, and what it hands back beside its rows."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from perception.errors import UnreadableInput
from perception.observation import Vector
from perception.times import parse_time
from perception.vision.sizes import Sizes

DEFAULT_WORLD = "default"
File = str | PathLike[str]


class FormatOptions(TypedDict, total=False):
    """docs/formats.md says which format takes which."""

    format: str | None
    camera: File | None
    names: File | Sequence[str] | Mapping[Any, str] | None
    start: str | float | datetime | None
    fps: float | None
    min_confidence: float | None
    calibration: File | None
    poses: File | None
    origin: Sequence[float] | None
    frame: str | None
    topic: str | None
    node_times: bool


class Row(NamedTuple):
    place: str
    """What comes before its number in a message: "0001.txt, line"."""
    number: int
    cells: dict[str, Any]


class Room(NamedTuple):
    name: str
    type: str
    polygons: list[list[list[tuple[float, float]]]]
    """As the coordinates of a GeoJSON MultiPolygon."""
    z_low: float
    z_high: float

    def moved(self, move: Callable[[Vector], Vector]) -> "Room":
        """`move` must keep the floor level."""
        polygons = [[[move((x, y, 0))[:2] for x, y in ring] for ring in polygon] for polygon in self.polygons]
        return self._replace(polygons=polygons, z_low=move((0, 0, self.z_low))[2], z_high=move((0, 0, self.z_high))[2])


@dataclass
class Setting:
    """What files say about a world as a whole."""

    rooms: list[Room] = field(default_factory=list)
    view_deg: float | None = None
    """The one direction from which it is looked at, counter-clockwise from +x."""
    has_no_clock: bool = False
    """Its times only count frames."""
    last_frame_us: int | None = None
    """Later than any row, where the last frames are empty."""


@dataclass
class Reading:
    path: Path
    alike: Sequence[Path]
    """The load's files of this format, with this one."""
    options: FormatOptions
    world: str
    timezone: str | None
    sizes: Sizes
    warn: Callable[[str], None]
    settings: dict[str, Setting] = field(default_factory=dict)

    def setting(self, world: str | None = None) -> Setting:
        return self.settings.setdefault(world or self.world, Setting())

    def world_for(self, part: str, parts: int) -> str:
        """Scenes and recordings that share no frame or clock each get a world, unless there is only one."""
        return self.world if parts == 1 else part if self.world == DEFAULT_WORLD else f"{self.world}-{part}"

    def counter(self, number: object) -> str:
        """Two files of one load may both count from 1."""
        return str(number) if len(self.alike) == 1 else f"{self.alike.index(self.path) + 1}/{number}"

    @property
    def start_us(self) -> int | None:
        start = self.options.get("start")
        return None if start is None else parse_time(start, self.timezone)

    def frame_clock(self, usual_fps: float | None, world: str | None = None) -> Callable[[int], int]:
        """The time of a frame, counted from 0, in microseconds."""
        fps = usual_fps if self.options.get("fps") is None else self.options["fps"]
        if fps is None:
            raise UnreadableInput(
                f"{self.path}: it numbers its frames, and does not say how far apart they are. Pass --fps, such as 25."
            )
        if not 0 < fps < math.inf:
            raise UnreadableInput(f"--fps is {fps}. Give the number of frames a second, above 0.")
        start_us = self.start_us
        self.setting(world).has_no_clock = start_us is None
        return lambda frame: (start_us or 0) + round(frame * 1e6 / fps)


def scores_as_cells(scores: Sequence[float | None]) -> list[dict[str, float]]:
    """Detectors that write logits or percentages give an attribute, since a confidence runs from 0 to 1."""
    name = "confidence" if all(score is None or 0 <= score <= 1 for score in scores) else "score"
    return [{} if score is None else {name: score} for score in scores]
