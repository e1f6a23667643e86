"""Where a moving camera was, from features that it shares with earlier frames; and which way is up, from depth."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from perception.vision.camera import Array, Camera, transformed
from perception.vision.camera_file import levelling
from perception.vision.depth import Cloud, cloud_of_depth, depth_grid
from perception.vision.lifting import PixelBox

if TYPE_CHECKING:
    from PIL.Image import Image

_WORKING_WIDTH = 1280
_FEATURES = 2500
_KEYFRAMES_KEPT = 60
_KEYFRAMES_TRIED = 12
_FEWEST_INLIERS = 15
_PLENTY_OF_INLIERS = 60
_INLIER_PX = 3.0
_FLOOR_REACH = 12
"""In camera heights. Further off, a small error in pitch is a large one in range."""
_DRIFT = {"depth": 0.15, "lidar": 0.05, "depth model": 0.35, "floor": 0.25, "size": 0.5}
"""The share of a step by which it may be wrong."""
_LOWEST_EYE_M = 0.9


class Seen(NamedTuple):
    """A thing in a frame. Features on a mover say nothing of the camera; those on a still thing have its depth."""

    box: PixelBox
    moves: bool
    depth_m: float | None = None


class _Features(NamedTuple):
    pixels: Array
    descriptors: Any


class _Keyframe(NamedTuple):
    features: _Features
    points: Array
    """In the world, and NaN where the depth is not known."""
    camera: Camera
    means: str


class Odometer:
    """Call `locate` for each frame in turn, and `remember` for each that it found. The first keeps its own pose."""

    def __init__(self) -> None:
        self._keyframes: list[_Keyframe] = []
        self._features = _Features(np.zeros((0, 2)), None)
        self._is_new_view = True

    def locate(self, image: "Image", camera: Camera, movers: Sequence[PixelBox] = ()) -> Camera | None:
        """None if it shares too little with the frames before."""
        self._features, self._is_new_view = _features_of(image, movers), True
        if not self._keyframes:
            return camera
        best: tuple[int, Camera | None] = (_FEWEST_INLIERS - 1, None)
        older = self._keyframes[-2::-1]
        for keyframe in (self._keyframes[-1], *older[:: len(older) // _KEYFRAMES_TRIED + 1]):
            best = max(best, self._against(keyframe, camera), key=lambda fit: fit[0])
            if best[0] >= _PLENTY_OF_INLIERS:
                break
        self._is_new_view = best[0] < 0.3 * len(self._features.pixels)
        return best[1]

    def remember(self, camera: Camera, cloud: Cloud | None, things: Sequence[Seen] = ()) -> None:
        if self._is_new_view:
            points, means = _points_of(self._features.pixels, camera, cloud, things)
            self._keyframes = [
                *self._keyframes[1 - _KEYFRAMES_KEPT :],
                _Keyframe(self._features, points, camera, means),
            ]

    def _against(self, keyframe: _Keyframe, camera: Camera) -> tuple[int, Camera | None]:
        import cv2

        if min(len(keyframe.points), len(self._features.pixels)) < _FEWEST_INLIERS:
            return 0, None
        pairs = cv2.BFMatcher().knnMatch(keyframe.features.descriptors, self._features.descriptors, k=2)
        matches = [(best.queryIdx, best.trainIdx) for best, second in pairs if best.distance < 0.8 * second.distance]
        matches = list({now: (then, now) for then, now in matches}.values())
        if len(matches) < _FEWEST_INLIERS:
            return 0, None
        then, now = np.array(matches).T
        before, rays = keyframe.camera, camera.rays(self._features.pixels[now])[:, :2]
        posed = replace(camera, floor_z=before.floor_z, position_doubt_m=before.position_doubt_m)
        shifts_px = np.linalg.norm(before.rays(keyframe.features.pixels[then])[:, :2] - rays, axis=1) * camera.fx
        if np.quantile(shifts_px, 0.7) < 1:
            return len(matches), replace(posed, world_from_camera=before.world_from_camera)
        points = keyframe.points[then] - before.position
        usable = np.isfinite(points).all(axis=1) & np.isfinite(rays).all(axis=1)
        if usable.sum() < _FEWEST_INLIERS:
            return 0, None
        # In pixels of an ideal lens, which is the scale that OpenCV's thresholds are made for.
        focal = camera.fx * min(1.0, _WORKING_WIDTH / (camera.size or (1,))[0])
        is_found, turn, shift, inliers = cv2.solvePnPRansac(
            points[usable], rays[usable] * focal, np.diag([focal, focal, 1.0]), np.zeros(4),
            iterationsCount=2000, reprojectionError=_INLIER_PX, confidence=0.999, flags=cv2.SOLVEPNP_AP3P,
        )  # fmt: skip
        if not is_found or inliers is None:
            return 0, None
        pose = np.eye(4)
        pose[:3, :3] = cv2.Rodrigues(turn)[0].T
        step = -pose[:3, :3] @ shift.ravel()
        pose[:3, 3] = before.position + step
        reach_m = float(np.median(np.linalg.norm(points[usable][inliers.ravel()], axis=1)))
        slip_m = _DRIFT[keyframe.means] * (float(np.linalg.norm(step)) + 0.2 * reach_m)
        doubt_m = math.hypot(before.position_doubt_m, slip_m)
        return len(inliers), replace(posed, world_from_camera=pose, position_doubt_m=doubt_m)


def estimate_poses(images: Sequence["Image"], camera: Camera, depths_m: Sequence[Array] = ()) -> list[Camera | None]:
    """The camera for each image; the first is `camera`. Metres come from the depths, or else from its floor."""
    odometer, found = Odometer(), []
    for index, image in enumerate(images):
        found.append(posed := odometer.locate(image, camera.for_image(*image.size)))
        if posed is not None:
            odometer.remember(posed, cloud_of_depth(posed, depths_m[index]) if depths_m else None)
    return found


def find_level(frames: Sequence[tuple[Camera, Array]]) -> tuple[Array, bool]:
    """From cameras with depth: the transform that turns their world upright, and whether it puts a floor at z = 0."""
    grids = [transformed(camera.world_from_camera, depth_grid(camera, depth, 80)[1]) for camera, depth in frames]
    normals = np.concatenate(
        [np.cross(g[2:, 1:-1] - g[:-2, 1:-1], g[1:-1, 2:] - g[1:-1, :-2]).reshape(-1, 3) for g in grids]
    )
    points = np.concatenate([grid[1:-1, 1:-1].reshape(-1, 3) for grid in grids])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    # People hold a camera roughly upright, and floors and tables are the surfaces that face that way.
    up = -np.mean([camera.rotation[:, 1] for camera, _ in frames], axis=0)
    up /= np.linalg.norm(up)
    for cone_deg in (45, 30, 20, 15, 10, 10, 10):
        is_level = normals @ up > math.cos(math.radians(cone_deg))
        if is_level.sum() < 50:
            return levelling(up), False
        up = np.median(normals[is_level], axis=0)
        up /= np.linalg.norm(up)
    heights = np.sort(points[is_level] @ up)
    layers = np.searchsorted(heights, heights + 0.1) - np.arange(len(heights))
    lowest = int(np.argmax(layers >= 0.1 * layers.max()))
    floor = float(np.median(heights[lowest:][heights[lowest:] < heights[lowest] + 0.2]))
    # The lowest surface in view may be only a table.
    is_floor = bool(np.median([camera.position @ up for camera, _ in frames]) - floor > _LOWEST_EYE_M)
    upright = levelling(up)
    upright[2, 3] = -floor if is_floor else 0.0
    return upright, is_floor


def _features_of(image: "Image", movers: Sequence[PixelBox]) -> _Features:
    import cv2

    scale = min(1.0, _WORKING_WIDTH / image.width)
    grey = np.asarray(image.convert("L").resize((round(image.width * scale), round(image.height * scale))))
    allowed = np.full(grey.shape, 255, dtype=np.uint8)
    for left, top, right, bottom in np.round(np.reshape(movers, (-1, 4)) * scale).astype(int):
        allowed[top:bottom, left:right] = 0
    keypoints, descriptors = cv2.SIFT.create(_FEATURES, contrastThreshold=0.015).detectAndCompute(grey, allowed)
    return _Features(np.reshape([each.pt for each in keypoints], (-1, 2)) / scale, descriptors)


def _points_of(pixels: Array, camera: Camera, cloud: Cloud | None, things: Sequence[Seen]) -> tuple[Array, str]:
    if cloud is not None and len(cloud.pixels):
        from scipy.spatial import KDTree

        apart_px, nearest = KDTree(cloud.pixels).query(pixels)
        depths = np.where(apart_px < 0.008 * camera.fx, cloud.points[nearest, 2], np.nan)
        return camera.back_project(pixels, depths), cloud.means
    points = camera.on_floor(pixels)
    if camera.floor_z is not None:
        reach_m = _FLOOR_REACH * (camera.position[2] - camera.floor_z)
        points[np.linalg.norm(points - camera.position, axis=1) > reach_m] = np.nan
    for thing in sorted(things, key=lambda each: -(each.depth_m or 0)):
        is_on = ((pixels >= thing.box[:2]) & (pixels <= thing.box[2:])).all(axis=1)
        points[is_on] = camera.back_project(pixels[is_on], np.nan if thing.moves else thing.depth_m or np.nan)
    return points, "size" if camera.floor_z is None else "floor"
