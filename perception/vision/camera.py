"""A camera: its lens, and where it stands. Its own axes are the optical ones: x right, y down, z forward."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perception.errors import UnreadableInput

Array = NDArray[np.float64]

BODY_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
"""The body's axes are x forward, y left, z up."""

_NEWTON_STEPS = 12
_SAME_SHAPE = 0.01
_OFF_MIDDLE = 0.12


@dataclass(frozen=True, eq=False)
class Camera:
    fx: float
    fy: float
    cx: float
    cy: float
    world_from_camera: Array = field(default_factory=lambda: pose_of((0, 0, 0)))
    floor_z: float | None = None
    """The height of the floor in the world, where it is known."""
    size: tuple[int, int] | None = None
    """The width and height of the images that the lens's figures are for."""
    distortion: tuple[float, ...] = ()
    """In OpenCV's order: k1 k2 p1 p2 k3 k4 k5 k6, or k1 to k4 for a fisheye."""
    fisheye: bool = False
    name: str = "camera"
    floor_doubt_deg: float = 0.5
    """One standard deviation of the floor's slope, or of the error in the camera's pitch."""
    focal_doubt: float = 0.0
    """One standard deviation of the focal length, as a share of it."""
    position_doubt_m: float = 0.0
    """The camera is within this far of its pose, 95 times in 100."""

    @property
    def position(self) -> Array:
        return self.world_from_camera[:3, 3]

    @property
    def rotation(self) -> Array:
        return self.world_from_camera[:3, :3]

    def for_image(self, width: int, height: int, name: str = "the image") -> "Camera":
        """The same camera for images of this size, which must be the calibrated ones or scaled copies."""
        if self.size is None:
            if not self._may_be_for(width, height):
                raise UnreadableInput(
                    f"{name}: is {width} x {height} pixels, and the camera's cx, cy ({self.cx:g}, {self.cy:g}) lies "
                    "far from its middle. Give the camera the `width` and `height` at which it was calibrated."
                )
            return replace(self, size=(width, height))
        across, down = width / self.size[0], height / self.size[1]
        if abs(across / down - 1) > _SAME_SHAPE:
            raise UnreadableInput(
                f"{name}: is {width} x {height} pixels, but the camera was calibrated at {self.size[0]} x "
                f"{self.size[1]}. Use images that are not cropped, turned or stretched."
            )
        return replace(
            self, fx=self.fx * across, cx=self.cx * across, fy=self.fy * down, cy=self.cy * down, size=(width, height)
        )

    def _may_be_for(self, width: int, height: int) -> bool:
        """A crop moves cx or cy off the middle. Resizing moves both alike, and a quarter turn swaps them."""
        if not (0.25 < self.cx / width < 0.75 and 0.2 < self.cy / height < 0.8):
            return False
        across, down = math.log(2 * self.cx / width), math.log(2 * self.cy / height)
        is_resized_or_turned = min(abs(across), abs(down)) > _OFF_MIDDLE > abs(abs(across) - abs(down))
        return not is_resized_or_turned

    def rays(self, pixels: ArrayLike) -> Array:
        """For pixels (..., 2), directions (..., 3) in the camera's axes with z = 1."""
        seen = (np.asarray(pixels, dtype=float) - (self.cx, self.cy)) / (self.fx, self.fy)
        flat = self._undistorted(seen) if self.fisheye or any(self.distortion) else seen
        return np.concatenate([flat, np.ones_like(flat[..., :1])], axis=-1)

    def back_project(self, pixels: ArrayLike, depths_m: ArrayLike) -> Array:
        """The points in the world. A depth is measured along the camera's axis, not along the ray."""
        return transformed(self.world_from_camera, self.rays(pixels) * np.asarray(depths_m, dtype=float)[..., None])

    def project(self, points: ArrayLike) -> tuple[Array, Array]:
        """The pixels and depths of points in the world. The pixel is NaN for a point that the lens cannot show."""
        local = (np.asarray(points, dtype=float) - self.position) @ self.rotation
        depths = local[..., 2]
        flat = local[..., :2] / np.where(depths > 1e-6, depths, np.nan)[..., None]
        if self.fisheye or any(self.distortion):
            bent = self._distorted(flat)
            # Far outside the view the polynomial folds back, and would put such points inside the image.
            grows = np.sum((self._distorted(flat * 1.001) - bent) * flat, axis=-1) >= 0
            flat = np.where((grows & (np.sum(bent * flat, axis=-1) >= 0))[..., None], bent, np.nan)
        return flat * (self.fx, self.fy) + (self.cx, self.cy), depths

    def on_floor(self, pixels: ArrayLike) -> Array:
        """Where each pixel's ray meets the floor, or NaN if it never does."""
        directions = self.rays(pixels) @ self.rotation.T
        drop = np.nan if self.floor_z is None else self.floor_z - self.position[2]
        return self.position + directions * (drop / np.where(directions[..., 2:] < -1e-6, directions[..., 2:], np.nan))

    def _distorted(self, flat: Array) -> Array:
        x, y = flat[..., 0], flat[..., 1]
        r2 = x * x + y * y
        k1, k2, p1, p2, k3, k4, k5, k6 = (*self.distortion, *[0.0] * 8)[:8]
        if self.fisheye:
            radius = np.maximum(np.sqrt(r2), 1e-12)
            angle = np.arctan(radius)
            return np.asarray(flat * (angle * np.polyval([p2, p1, k2, k1, 1], angle**2) / radius)[..., None])
        radial = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
        across = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)
        down = y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y
        return np.stack([across, down], axis=-1)

    def _undistorted(self, seen: Array) -> Array:
        """By Newton's method. NaN where the lens's model has no inverse."""
        flat, step = seen.copy(), 1e-6
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                here = self._distorted(flat)
                (a, c), (b, d) = (np.moveaxis(self._distorted(flat + step * way) - here, -1, 0) for way in np.eye(2))
                across, down = np.moveaxis(seen - here, -1, 0)
                flat += (
                    np.stack([d * across - b * down, a * down - c * across], -1) * (step / (a * d - b * c))[..., None]
                )
            is_inverse = np.abs(self._distorted(flat) - seen).max(axis=-1) < 1e-6
        return np.where((is_inverse & (np.sum(flat * seen, axis=-1) >= 0))[..., None], flat, np.nan)


def pose_of(position: ArrayLike, *, yaw_deg: float = 0, pitch_deg: float = 0, roll_deg: float = 0) -> Array:
    """`world_from_camera`. Yaw is counter-clockwise from +x, pitch is down from level, and roll dips the right side."""
    pose = np.eye(4)
    pose[:3, :3] = _turn(2, yaw_deg) @ _turn(1, pitch_deg) @ _turn(0, roll_deg) @ BODY_FROM_OPTICAL
    pose[:3, 3] = position
    return pose


def transformed(transform: Array, points: ArrayLike) -> Array:
    return np.asarray(np.asarray(points, dtype=float) @ transform[:3, :3].T + transform[:3, 3])


def nearest_rotation(matrix: Array) -> Array:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right)


def _turn(axis: int, angle_deg: float) -> Array:
    first, second, angle = (axis + 1) % 3, (axis + 2) % 3, math.radians(angle_deg)
    turn = np.eye(3)
    turn[first, first] = turn[second, second] = math.cos(angle)
    turn[second, first], turn[first, second] = math.sin(angle), -math.sin(angle)
    return turn


def levelling(up: Array) -> Array:
    """The least turn that takes the unit vector `up` to +z, as a 4 x 4 transform."""
    turn = np.diag([1.0, -1.0, -1.0, 1.0])
    if up[2] > -1 + 1e-9:
        cross = np.cross(np.eye(3), np.cross(up, (0, 0, 1)))
        turn[:3, :3] = np.eye(3) + cross + cross @ cross / (1 + up[2])
    return turn
