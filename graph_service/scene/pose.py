"""Rigid motions about the vertical: how a scan is aligned, and how a carried thing follows its carrier."""

import math
from dataclasses import dataclass
from functools import cached_property

from graph_service.scene.sighting import NO_ROTATION
from perception.geometry import multiply, rotate, yaw_quaternion
from perception.observation import Observation, Quaternion, Vector


@dataclass(frozen=True)
class Motion:
    """A turn about the origin's vertical, then a shift."""

    yaw_deg: float
    translation: Vector

    @classmethod
    def taking(cls, start: Vector, end: Vector, yaw_deg: float) -> "Motion":
        """The motion that turns by `yaw_deg` and brings the point `start` to `end`."""
        x, y, z = rotate(yaw_quaternion(yaw_deg), start)
        return cls(yaw_deg, (end[0] - x, end[1] - y, end[2] - z))

    def point(self, point: Vector) -> Vector:
        x, y, z = rotate(self._turn, point)
        return x + self.translation[0], y + self.translation[1], z + self.translation[2]

    def observation(self, seen: Observation) -> Observation:
        x, y, z = self.point((seen.x, seen.y, seen.z or 0.0))
        has_heading = seen.rotation is not None or seen.size is not None
        return seen._replace(
            x=x,
            y=y,
            z=None if seen.z is None else z,
            rotation=multiply(self._turn, seen.rotation or NO_ROTATION) if has_heading else None,
            facing_deg=None if seen.facing_deg is None else math.remainder(seen.facing_deg + self.yaw_deg, 360),
        )

    @cached_property
    def _turn(self) -> Quaternion:
        return yaw_quaternion(self.yaw_deg)


def yaw_deg_of(rotation: Quaternion) -> float:
    """The part of a rotation that is about the vertical, from -180 to 180."""
    return round(math.remainder(math.degrees(2 * math.atan2(rotation[3], rotation[0])), 360), 10) + 0.0
