"""What a page shows, as elements in the top document's coordinates: x to the right, y down, in CSS pixels."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from perception.geometry import yaw_quaternion
from perception.observation import AttributeValue, Observation

Point = tuple[float, float]

UNIT = "px"
MAX_ELEMENTS = 5000
_DIGITS = 2


class Rectangle(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2

    def holds(self, point: Point) -> bool:
        return 0 <= point[0] - self.left <= self.width and 0 <= point[1] - self.top <= self.height


class Probe(NamedTuple):
    """One point of an element, and what lies over it there."""

    at: Point
    is_covered: bool
    cover: str | None
    """None also where what covers it was not measured."""


@dataclass(frozen=True)
class Element:
    id: str
    label: str
    bounds: Rectangle
    """As getBoundingClientRect gives it, from the page's top left corner."""
    turned: tuple[float, float, float] | None
    """Where it is rotated: its own width and height, and the angle clockwise in degrees."""
    parent: str | None
    in_view: bool
    probes: list[Probe]
    """The middle one first."""
    attributes: dict[str, AttributeValue | None]

    @property
    def covered_share(self) -> float | None:
        return sum(probe.is_covered for probe in self.probes) / len(self.probes) if self.probes else None

    @property
    def is_covered(self) -> bool | None:
        """Its middle, or at least half of it."""
        return None if self.covered_share is None else self.probes[0].is_covered or self.covered_share >= 0.5

    @property
    def cover(self) -> str | None:
        covers = [probe.cover for probe in self.probes if probe.cover]
        return max(covers, key=covers.count, default=None)

    @property
    def free_point(self) -> Point | None:
        """Where nothing lies over it, as near to its middle as may be."""
        free = (probe.at for probe in self.probes if not probe.is_covered)
        return min(free, key=lambda point: math.dist(point, self.bounds.centre), default=None)


@dataclass(frozen=True)
class Snapshot:
    url: str
    """Without its password, query and fragment, which may be secrets."""
    viewport: Rectangle
    elements: dict[str, Element]
    warnings: list[str]

    def observations(self) -> list[Observation]:
        return [self._observation(element) for element in self.elements.values()]

    def _observation(self, element: Element) -> Observation:
        bounds = element.bounds
        origin = self.elements[element.parent].bounds if element.parent else Rectangle(0, 0, 0, 0)
        lengths = {
            **bounds._asdict(),
            "viewport_left": bounds.left - self.viewport.left,
            "viewport_top": bounds.top - self.viewport.top,
            "viewport_width": self.viewport.width,
            "viewport_height": self.viewport.height,
            "parent_left": bounds.left - origin.left,
            "parent_top": bounds.top - origin.top,
        }
        attributes = element.attributes | {f"{name}_px": round(value, _DIGITS) for name, value in lengths.items()}
        share = element.covered_share
        attributes |= {"unit": UNIT, "parent": element.parent, "in_view": element.in_view}
        attributes |= {"covered": element.is_covered, "covered_by": element.cover}
        attributes["covered_share"] = None if share is None else round(share, _DIGITS)
        width, height, angle_deg = (round(each, _DIGITS) for each in element.turned or (bounds.width, bounds.height, 0))
        x, y = (round(each, _DIGITS + 1) for each in bounds.centre)
        return Observation(
            element.label, x, y, 0.0, (width, height, 0.0), yaw_quaternion(angle_deg), None, element.id,
            None, None, None, None, None, dict(sorted(attributes.items())),
        )  # fmt: skip
