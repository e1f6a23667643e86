"""Who crossed a line, when, and which way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Literal

from graph_service.errors import BadInput
from graph_service.safety.zone_fixes import Fix, ZoneHistory
from graph_service.safety.zones import zones_named
from graph_service.scene.clock import US_PER_S, to_datetime, to_us
from graph_service.scene.scene import Scene

_LONGEST_STEP_M = 50.0
_ELSEWHERE = -1e9
"""The depth of what is far off, or at another height."""

Point = Sequence[float]
Direction = Literal["left_to_right", "right_to_left"]


@dataclass(frozen=True)
class Crossing:
    id: str
    label: str
    line: str
    time: datetime
    """Interpolated between the sightings on either side."""
    direction: Direction
    """For someone who looks along the line from its first point."""


@dataclass
class _Path:
    last: Fix
    unsettled: list[tuple[int, Direction]] = field(default_factory=list)

    def cross(self, time_us: int, direction: Direction) -> None:
        if self.unsettled and self.unsettled[-1][1] != direction:
            self.unsettled.pop()
        else:
            self.unsettled.append((time_us, direction))

    def settle(self, line: str) -> list[Crossing]:
        settled, self.unsettled = self.unsettled, []
        return [Crossing(self.last.id, self.last.label, line, to_datetime(us), way) for us, way in settled]


def crossings(
    scene: Scene,
    line: str,
    *,
    label: str | None = None,
    entity: str | None = None,
    start_us: int | None = None,
    end_us: int | None = None,
) -> list[Crossing]:
    """In order of time. What is lost on one side and found on the other is not known to have crossed."""
    lines = [each for each in zones_named(scene, line) if each.is_line]
    if not lines:
        raise BadInput(f'Zone "{line}" is an area. Ask for its visits.')
    found = (each for one in lines for each in _crossings(ZoneHistory.of(scene, one, label, entity, start_us, end_us)))
    return sorted(found, key=lambda each: (each.time, each.id))


def _crossings(history: ZoneHistory) -> list[Crossing]:
    line, sides = history.zone.name, list(pairwise(history.zone.geometry["coordinates"]))
    paths: dict[str, _Path] = {}
    found: list[Crossing] = []
    for fix in history.fixes(_LONGEST_STEP_M, ()):
        path = paths.setdefault(fix.id, _Path(fix))
        is_followed = _is_step(path.last, fix)
        for time_us, direction in _crossed(path.last, fix, sides) if is_followed else ():
            path.cross(time_us, direction)
        if not is_followed or abs(fix.depth or 0.0) > fix.margin_m:
            found += path.settle(line)
        path.last = fix
    found += [crossing for path in paths.values() for crossing in path.settle(line)]
    return [each for each in found if to_us(each.time) >= history.start_us]


def _is_step(before: Fix, after: Fix) -> bool:
    if before.depth is None or after.depth is None or before.depth == after.depth == _ELSEWHERE:
        return False
    # A still thing's state lasts until it is seen elsewhere, which says nothing of the way that it took.
    return after.time_us <= (before.seen_us + US_PER_S if before.is_still else before.until_us)


def _crossed(before: Fix, after: Fix, sides: Sequence[tuple[Point, Point]]) -> Iterator[tuple[int, Direction]]:
    start, end = (before.x, before.y), (after.x, after.y)
    hits = []
    for a, b in sides:
        # What is exactly on a line counts as right of it, so that touching a corner or a line is not crossing twice.
        was, now = _leftness(a, b, start), _leftness(a, b, end)
        if (was > 0) != (now > 0) and (_leftness(start, end, a) > 0) != (_leftness(start, end, b) > 0):
            hits.append((was / (was - now), was > 0))
    for share, was_left in sorted(hits):
        time_us = before.seen_us + round(share * (after.time_us - before.seen_us))
        yield time_us, "left_to_right" if was_left else "right_to_left"


def _leftness(a: Point, b: Point, point: Point) -> float:
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])
