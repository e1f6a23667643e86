"""Which of the measured points in a box are the thing's own, and so how far off its nearest face is."""

import math

import numpy as np

from perception.vision.camera import Camera
from perception.vision.depth import Cloud
from perception.vision.lifting import Lifted, PixelBox, Surface
from perception.vision.masks import Mask
from perception.vision.sizes import UsualSize

_MIDDLE = 0.7
_ABOVE_FLOOR_M = 0.15
_SHARE_OF_A_MASK = 0.4
_MOST_POINTS = 400


def surface_of(
    camera: Camera, cloud: Cloud, box: PixelBox, mask: Mask | None, usual: UsualSize | None, guess: Lifted | None
) -> Surface | None:
    """`guess` is where the box alone puts it, which tells the thing from a post before it or a wall behind."""
    low, high = np.array(box[:2]), np.array(box[2:])
    if mask is None:
        low, high = low + (high - low) * (1 - _MIDDLE) / 2, high - (high - low) * (1 - _MIDDLE) / 2
    (across, down), (left, top), (right, bottom) = cloud.pixels.T, low, high
    chosen = np.flatnonzero((across >= left) & (across < right) & (down >= top) & (down < bottom))
    if mask is not None:
        chosen = chosen[mask[down[chosen].astype(int), across[chosen].astype(int)]]
    points = cloud.points[chosen[:: len(chosen) // _MOST_POINTS + 1]] @ camera.rotation.T
    if camera.floor_z is not None and usual is not None and usual.size[2] > 3 * _ABOVE_FLOOR_M:
        points = points[points[:, 2] + camera.position[2] > camera.floor_z + _ABOVE_FLOOR_M]
    if not len(points):
        return None
    direction = np.median(points / np.linalg.norm(points, axis=1, keepdims=True), axis=0)
    direction /= np.linalg.norm(direction)
    ranges = np.sort(points @ direction)

    looks_m = ranges * max((box[2] - box[0]) / camera.fx, (box[3] - box[1]) / camera.fy)
    deep_m = 0.6 * (np.full_like(ranges, max(usual.size[:2])) if usual else looks_m) + 2 * cloud.doubt * ranges
    ends = np.searchsorted(ranges, ranges + deep_m, side="right")
    support = (ends - np.arange(len(ranges))).astype(float)
    if mask is not None and cloud.means != "lidar":
        # A mask leaves out what is in front, but the wall shows through a chair's slats.
        support[np.argmax(support >= _SHARE_OF_A_MASK * support.max()) + max(1, len(ranges) // 10) :] = 0
    elif guess is not None and usual is not None:
        expected = float(np.linalg.norm(guess.centre - camera.position))
        surprise = (ranges + deep_m / 2 - expected) / (guess.uncertainty + deep_m / 2)
        support /= (1 + surprise**2) ** 2
        # Sparse points may all miss the thing, and a range that its looks rule out is then of something else.
        if cloud.means == "lidar" and abs(surprise[support.argmax()]) > 2:
            return None
    first = int(support.argmax())
    own = ranges[first : ends[first]]
    strays_m = (guess.uncertainty / 2 if guess else deep_m[first]) / len(own) ** 2
    doubt_m = math.hypot(deep_m[first] * (0.2 + 0.3 / len(own)), cloud.doubt * own[0], strays_m)
    x, y, z = direction.tolist()
    return Surface((x, y, z), float(np.quantile(own, 0.05)), float(doubt_m), cloud.means)
