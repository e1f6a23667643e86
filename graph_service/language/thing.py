"""An entity with its extent worked out, and how two of them touch."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from graph_service.database.library import constants
from graph_service.scene.entity import Entity

XY = tuple[float, float]

_REACH, _HALF, _AXIS = (int(constants()[name]) for name in ("REACH_X", "HALF_U", "U_X"))
_UPRIGHT_SLOTS: int = constants()["UPRIGHT_SLOTS"]


class Contact(NamedTuple):
    """Measured by the database."""

    gap: float
    on: bool = False
    inside: bool = False
    supports: bool = False
    contains: bool = False


OUT_OF_REACH = Contact(math.inf)


class Thing:
    """Its footprint is a rectangle: its own where it stands upright, and its bounds where it is tilted."""

    __slots__ = ("axis", "bottom", "box", "entity", "half", "id", "label", "reach", "top", "x", "y", "z")

    def __init__(self, box: list[float], entity: Entity) -> None:
        self.box, self.entity, self.id, self.label = box, entity, entity.id, entity.label
        self.x, self.y, self.z = entity.position
        self.reach: XY = box[_REACH], box[_REACH + 1]
        self.bottom, self.top = self.z - box[_REACH + 2], self.z + box[_REACH + 2]
        upright = len(box) == _UPRIGHT_SLOTS
        self.axis: XY = (box[_AXIS], box[_AXIS + 1]) if upright else (1.0, 0.0)
        self.half: XY = (box[_HALF], box[_HALF + 1]) if upright else self.reach

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "Thing":
        return cls(row[0], Entity.from_description(row[1]))

    def __repr__(self) -> str:
        return f"Thing({self.id!r})"

    @property
    def xy(self) -> XY:
        return self.x, self.y

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def upright_axis(self) -> int:
        """Which of its own three axes is nearest to the vertical."""
        if len(self.box) == _UPRIGHT_SLOTS:
            return 2
        return max(range(3), key=lambda axis: abs(self.box[_AXIS + 3 * axis + 2]))

    @property
    def front(self) -> XY | None:
        return None if self.entity.facing_deg is None else heading(self.entity.facing_deg)

    @property
    def thin_axis(self) -> XY:
        return self.axis if self.half[0] < self.half[1] else leftwards(self.axis)

    def half_along(self, direction: XY) -> float:
        along, across = dot(direction, self.axis), dot(direction, leftwards(self.axis))
        return abs(along) * self.half[0] + abs(across) * self.half[1]

    def may_be_within(self, other: "Thing", reach_m: float) -> bool:
        """False only where their bounds on the floor plan already rule it out."""
        return (
            abs(self.x - other.x) - self.reach[0] - other.reach[0] <= reach_m + 1e-3
            and abs(self.y - other.y) - self.reach[1] - other.reach[1] <= reach_m + 1e-3
        )


def heading(degrees: float) -> XY:
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))


def leftwards(direction: XY) -> XY:
    return -direction[1], direction[0]


def backwards(direction: XY) -> XY:
    return -direction[0], -direction[1]


def offset(start: XY, end: XY) -> XY:
    return end[0] - start[0], end[1] - start[1]


def dot(a: XY, b: XY) -> float:
    return a[0] * b[0] + a[1] * b[1]


def unit(vector: XY) -> XY:
    """Zero stays zero."""
    length = math.hypot(*vector) or 1.0
    return vector[0] / length, vector[1] / length


def centroid(things: Sequence[Thing]) -> XY:
    return sum(thing.x for thing in things) / len(things), sum(thing.y for thing in things) / len(things)
