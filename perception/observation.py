"""The observation: what every reader yields, and all that a world is told."""

from typing import NamedTuple

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""Of unit length, in the order w, x, y, z."""
AttributeValue = bool | int | float | str

MAX_COORDINATE_M = 30_000_000.0
"""Covers UTM and Web Mercator, and bounds what the spatial index must address."""
MAX_SIZE_M = 100_000.0


class Observation(NamedTuple):
    """One sighting of one thing, in metres in the world's frame (z up, right-handed). None means not stated."""

    label: str
    x: float
    y: float
    z: float | None
    """With none, the thing stands on z = 0."""
    size: Vector | None
    """Length, width and height, along the box's own axes."""
    rotation: Quaternion | None
    facing_deg: float | None
    id: str | None
    """Lasting identity."""
    track_id: str | None
    """A tracker's or mapper's counter, which means something only within its session."""
    time_us: int | None
    """Whole microseconds since 1970, so that times compare exactly."""
    world: str | None
    confidence: float | None
    uncertainty: float | None
    """The true position is within this many metres, 95 times in 100."""
    attributes: dict[str, AttributeValue | None]
    """None is an empty cell: the attribute is stated to be unknown."""
