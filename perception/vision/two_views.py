"""How a camera moved between two frames, from the features that they share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from perception.vision.camera import Array, nearest_rotation

FEWEST_INLIERS = 15

_INLIER_PX = 3.0
_STILL_PX, _STILL_SHARE = 1.5, 0.7
_FEWEST_FOR_SCALE = 5
_LEAST_PARALLAX_PX = 3.0


class Matches(NamedTuple):
    """Rays have z = 1, each in its own frame's axes."""

    before: Array
    now: Array
    depths_m: Array
    """In the earlier frame, and NaN where not known."""
    on_mover: NDArray[np.bool_]
    focal_px: float


class Step(NamedTuple):
    before_from_now: Array
    inliers: int
    reach_m: float
    """How far off the points that gave it were."""


def step_between(matches: Matches, *, is_measured: bool) -> Step | None:
    """`is_measured` says that the depths are a sensor's, and not guesses from the floor and usual sizes."""
    is_still = ~matches.on_mover & np.isfinite(matches.before + matches.now).all(axis=1)
    if is_still.sum() < FEWEST_INLIERS:
        return None
    if is_measured:
        return _by_points(matches, is_still) or _by_turning(matches, is_still)
    return _by_turning(matches, is_still) or _by_points(matches, is_still) or _by_parallax(matches, is_still)


def _by_turning(matches: Matches, is_still: NDArray[np.bool_]) -> Step | None:
    """For a camera that has stayed where it was, which needs no depth."""
    before, now = (rays[is_still] / np.linalg.norm(rays[is_still], axis=1, keepdims=True) for rays in matches[:2])
    weights = np.ones(len(now))
    for _ in range(12):
        turn = nearest_rotation((before.T * weights) @ now)
        misses_px = np.linalg.norm(now @ turn.T - before, axis=1) * matches.focal_px
        weights = 1 / (1 + misses_px**2)
    is_inlier = misses_px < _STILL_PX
    return _step(turn, np.zeros(3), int(is_inlier.sum()), 0.0) if is_inlier.mean() >= _STILL_SHARE else None


def _by_points(matches: Matches, is_still: NDArray[np.bool_]) -> Step | None:
    import cv2

    usable = is_still & (matches.depths_m > 0)
    if usable.sum() < FEWEST_INLIERS:
        return None
    points, focal = (matches.before * matches.depths_m[:, None])[usable], matches.focal_px
    is_found, turn, shift, inliers = cv2.solvePnPRansac(
        points, matches.now[usable, :2] * focal, np.diag([focal, focal, 1.0]), np.zeros(4),
        iterationsCount=2000, reprojectionError=_INLIER_PX, confidence=0.999, flags=cv2.SOLVEPNP_AP3P,
    )  # fmt: skip
    if not is_found or inliers is None:
        return None
    back = cv2.Rodrigues(turn)[0].T
    return _step(back, -back @ shift.ravel(), len(inliers), float(np.median(points[inliers.ravel(), 2])))


def _by_parallax(matches: Matches, is_still: NDArray[np.bool_]) -> Step | None:
    """Every feature gives the turn and the direction, and the few with a depth give only the length."""
    import cv2

    flat = matches.before[is_still, :2], matches.now[is_still, :2]
    essential, inliers = cv2.findEssentialMat(*flat, np.eye(3), cv2.USAC_ACCURATE, 0.999, 1 / matches.focal_px)
    if essential is None:
        return None
    _, turn, shift, _ = cv2.recoverPose(essential[:3], *flat, np.eye(3), mask=inliers.copy())
    # A point at depth d before is at d * turn @ ray + length * shift now, which must lie along its new ray.
    turned, shifted = np.cross(matches.now, matches.before @ turn.T), np.cross(matches.now, shift.ravel())
    shares = -np.sum(turned * shifted, axis=1) / (np.sum(shifted**2, axis=1) + 1e-12)
    off_line_px = np.linalg.norm(turned + shares[:, None] * shifted, axis=1) * matches.focal_px
    has_parallax = np.linalg.norm(turned, axis=1) * matches.focal_px > _LEAST_PARALLAX_PX
    usable = (off_line_px < _INLIER_PX) & has_parallax & (shares * matches.depths_m > 0)
    # A car that moves along no line but the camera's own is most likely parked, and will do where nothing else does.
    usable &= is_still if (usable & is_still).sum() >= _FEWEST_FOR_SCALE else True
    if usable.sum() < _FEWEST_FOR_SCALE:
        return None
    length_m = float(np.median((shares * matches.depths_m)[usable]))
    reach_m = float(np.median(matches.depths_m[usable]))
    return _step(turn.T, -turn.T @ shift.ravel() * length_m, int(np.count_nonzero(inliers)), reach_m)


def _step(turn: Array, position: Array, inliers: int, reach_m: float) -> Step | None:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = turn, position
    return Step(pose, inliers, reach_m) if inliers >= FEWEST_INLIERS and np.isfinite(pose).all() else None
