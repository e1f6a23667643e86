"""Boxes that are stated in a sensor's frame, as cells of the observation table."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from perception.errors import UnreadableInput
from perception.fields import POSITION, QUATERNION, SIZE
from perception.observation import MAX_COORDINATE_M

Pose = NDArray[np.float64]
"""A rigid motion, 4 by 4."""

_ROUNDING = 1e-2


def pose(rotation: ArrayLike, translation: ArrayLike) -> Pose:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, translation
    return matrix


def rigid(rows: ArrayLike, what: str) -> Pose:
    """From a file's matrix of 3 by 3, 3 by 4 or 4 by 4."""
    stated, matrix = np.asarray(rows, dtype=float), np.eye(4)
    matrix[:3, : stated.shape[1]] = stated[:3]
    turn = matrix[:3, :3]
    is_bounded = np.abs(turn).max() < 2 and np.abs(matrix).max() <= MAX_COORDINATE_M
    if not is_bounded or not np.allclose(turn @ turn.T, np.eye(3), atol=_ROUNDING) or np.linalg.det(turn) < 0:
        raise UnreadableInput(f"{what} is not a rotation with a shift. Check that it is written row by row.")
    return matrix


def yawed(yaw_rad: float) -> Pose:
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def box_cells(world_from_box: Pose, size: Sequence[float], *, has_front: bool = False) -> dict[str, Any]:
    """A box that `has_front` faces along its own x."""
    quaternion = Rotation.from_matrix(world_from_box[:3, :3]).as_quat(canonical=True, scalar_first=True)
    cells = dict(zip(POSITION, world_from_box[:3, 3].tolist(), strict=True))
    if any(size):
        cells |= zip((*SIZE, *QUATERNION), (*size, *quaternion.tolist()), strict=True)
    if has_front:
        cells["facing_deg"] = math.degrees(math.atan2(world_from_box[1, 0], world_from_box[0, 0]))
    return cells
