"""Where a moving camera was, from features that it shares with earlier frames."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perception.vision.camera import Array, Camera
from perception.vision.depth import Cloud, cloud_of_depth
from perception.vision.lifting import PixelBox
from perception.vision.two_views import FEWEST_INLIERS, Matches, step_between

if TYPE_CHECKING:
    from PIL.Image import Image

_WORKING_WIDTH = 1280
_FEATURES = 2500
_KEYFRAMES_KEPT = 60
_KEYFRAMES_TRIED = 12
_PLENTY_OF_INLIERS = 60
_FLOOR_REACH = 12
"""In camera heights. Further off, a small error in pitch is a large one in range."""
_DRIFT = {"depth": 0.15, "lidar": 0.05, "depth model": 0.35, "floor": 0.25, "size": 0.5}
"""The share of a step by which it may be wrong."""


class Seen(NamedTuple):
    """A thing in a frame. The features on it have about its depth."""

    box: PixelBox
    depth_m: float | None


class _Features(NamedTuple):
    pixels: Array
    descriptors: Any
    on_mover: NDArray[np.bool_]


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
        self._features = _Features(np.zeros((0, 2)), None, np.zeros(0, dtype=bool))
        self._is_new_view = True

    def locate(self, image: "Image", camera: Camera, movers: Sequence[PixelBox] = ()) -> Camera | None:
        """None if it shares too little with the frames before."""
        self._features, self._is_new_view = _features_of(image, movers), True
        if not self._keyframes:
            return camera
        best: tuple[int, Camera | None] = (FEWEST_INLIERS - 1, None)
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

        if min(len(keyframe.points), len(self._features.pixels)) < FEWEST_INLIERS:
            return 0, None
        pairs = cv2.BFMatcher().knnMatch(keyframe.features.descriptors, self._features.descriptors, k=2)
        found = {best.trainIdx: best.queryIdx for best, second in pairs if best.distance < 0.8 * second.distance}
        now, then, before = list(found), list(found.values()), keyframe.camera
        matches = Matches(
            before.rays(keyframe.features.pixels[then]),
            camera.rays(self._features.pixels[now]),
            ((keyframe.points[then] - before.position) @ before.rotation)[:, 2],
            keyframe.features.on_mover[then] | self._features.on_mover[now],
            camera.fx * min(1.0, _WORKING_WIDTH / (camera.size or (1,))[0]),
        )
        if (step := step_between(matches, is_measured=keyframe.means in ("depth", "lidar"))) is None:
            return 0, None
        slip_m = _DRIFT[keyframe.means] * (float(np.linalg.norm(step.before_from_now[:3, 3])) + 0.2 * step.reach_m)
        return step.inliers, replace(
            camera,
            world_from_camera=before.world_from_camera @ step.before_from_now,
            floor_z=before.floor_z,
            position_doubt_m=math.hypot(before.position_doubt_m, slip_m),
        )


def estimate_poses(images: Sequence["Image"], camera: Camera, depths_m: Sequence[Array] = ()) -> list[Camera | None]:
    """The camera for each image; the first is `camera`. Metres come from the depths, or else from its floor."""
    odometer, found = Odometer(), []
    for index, image in enumerate(images):
        found.append(posed := odometer.locate(image, camera.for_image(*image.size)))
        if posed is not None:
            odometer.remember(posed, cloud_of_depth(posed, depths_m[index]) if depths_m else None)
    return found


def _features_of(image: "Image", movers: Sequence[PixelBox]) -> _Features:
    import cv2

    scale = min(1.0, _WORKING_WIDTH / image.width)
    grey = np.asarray(image.convert("L").resize((round(image.width * scale), round(image.height * scale))))
    keypoints, descriptors = cv2.SIFT.create(_FEATURES, contrastThreshold=0.015).detectAndCompute(grey, None)
    pixels = np.reshape([each.pt for each in keypoints], (-1, 2)) / scale
    on_mover = np.zeros(len(pixels), dtype=bool)
    for box in movers:
        on_mover |= _inside(pixels, box)
    return _Features(pixels, descriptors, on_mover)


def _inside(pixels: Array, box: PixelBox) -> NDArray[np.bool_]:
    return np.asarray(((pixels >= box[:2]) & (pixels <= box[2:])).all(axis=1))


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
        is_on = _inside(pixels, thing.box)
        points[is_on] = camera.back_project(pixels[is_on], thing.depth_m or np.nan)
    return points, "size" if camera.floor_z is None else "floor"
