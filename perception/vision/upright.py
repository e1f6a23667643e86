"""Which way is up, and where the floor is, from depth."""

import math
from collections.abc import Sequence

import numpy as np

from perception.vision.camera import Array, Camera, levelling, transformed
from perception.vision.depth import depth_grid

_LOWEST_EYE_M = 0.9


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
