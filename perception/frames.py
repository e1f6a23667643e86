"""The frame that a source measures in, and how it sits in the world."""

from dataclasses import dataclass
from functools import cached_property
from math import atan2, degrees, hypot
from typing import NamedTuple

from perception.geometry import IDENTITY, axis_quaternion, multiply, rotate
from perception.observation import Quaternion, Vector

_X: Vector = (1.0, 0.0, 0.0)
_Y: Vector = (0.0, 1.0, 0.0)
_Z: Vector = (0.0, 0.0, 1.0)
_NEGLIGIBLE = 1e-9


class Axes(NamedTuple):
    """A convention for axes. The body frame is x forward, y left, z up."""

    body_from_source: Quaternion
    source_from_box: Quaternion
    """Sets an unturned box upright, with its length along the source's x."""
    vertical: int
    """Which of x, y, z is vertical. Yaw and facing are right-handed turns about that axis."""


AXES = {
    "z-up": Axes(IDENTITY, IDENTITY, 2),
    "y-up": Axes(axis_quaternion(_X, 90), axis_quaternion(_X, -90), 1),
    "camera-optical": Axes((0.5, -0.5, 0.5, -0.5), axis_quaternion(_X, 90), 1),
}


@dataclass(frozen=True)
class Frame:
    name: str | None = None
    axes: Axes = AXES["z-up"]
    position: Vector = (0.0, 0.0, 0.0)
    world_from_body: Quaternion = IDENTITY

    @cached_property
    def world_from_source(self) -> Quaternion:
        return multiply(self.world_from_body, self.axes.body_from_source)

    @cached_property
    def needed_axes(self) -> tuple[int, ...]:
        """The coordinates without which a thing has no place on the floor plan: all three if the sensor is tilted."""
        is_level = hypot(*rotate(self.world_from_body, _Z)[:2]) < _NEGLIGIBLE
        return tuple(axis for axis in range(3) if axis != self.axes.vertical or not is_level)

    def turn(self, angle_deg: float) -> Quaternion:
        """A yaw, as a rotation in the source's own axes."""
        return axis_quaternion((_X, _Y, _Z)[self.axes.vertical], angle_deg)

    def point_in_world(self, point: Vector) -> Vector:
        x, y, z = rotate(self.world_from_source, point)
        return (x + self.position[0], y + self.position[1], z + self.position[2])

    def rotation_in_world(self, rotation: Quaternion) -> Quaternion:
        return multiply(self.world_from_source, multiply(rotation, self.axes.source_from_box))

    def facing_in_world(self, facing_deg: float) -> float | None:
        """None where the front points straight up or down."""
        x, y, _ = rotate(self.world_from_source, rotate(self.turn(facing_deg), _X))
        return degrees(atan2(y, x)) if hypot(x, y) > _NEGLIGIBLE else None

    def centre_offset(self, origin: str, size: Vector, rotation: Quaternion) -> Vector:
        """From a box's "corner" or "bottom-centre" to its centre, in the source's axes."""
        length, width, height = size
        if origin == "bottom-centre":
            return rotate(rotation, rotate(self.axes.source_from_box, (0.0, 0.0, height / 2)))
        along_y, along_z = (width, height) if self.axes.vertical == 2 else (height, width)
        return rotate(rotation, (length / 2, along_y / 2, along_z / 2))


WORLD_FRAME = Frame()
