"""A camera's pose, and its focal length if need be, from pixels whose places on the floor are known."""

import math
from dataclasses import replace

import numpy as np

from perception.errors import UnreadableInput
from perception.vision.camera import Array, Camera, nearest_rotation

_WORST_FIT = 0.02
"""Of the focal length: about a degree."""
_CLICK_PX = 1.5
_MOST_FOCAL_DOUBT = 0.25


def calibrated(lens: Camera, pixels: Array, places: Array, *, find_focal: bool, where: str) -> Camera:
    """`places` are x and y on the floor. With `find_focal`, the lens's own focal length is only a first guess."""
    from scipy.optimize import least_squares
    from scipy.spatial.transform import Rotation

    # Survey coordinates run to millions of metres, so the fit is made about their middle.
    middle = np.array([*places.mean(axis=0), lens.floor_z or 0.0])
    points = np.column_stack([places - middle[:2], np.zeros(len(places))])
    first = _from_homography(lens.rays(pixels)[:, :2], points[:, :2], where)

    def camera_at(values: Array) -> Camera:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = first[:3, :3] @ Rotation.from_rotvec(values[:3]).as_matrix(), values[3:6]
        zoom = math.exp(values[6]) if find_focal else 1.0
        return replace(lens, fx=lens.fx * zoom, fy=lens.fy * zoom, world_from_camera=pose)

    def misses(values: Array) -> Array:
        return np.nan_to_num(camera_at(values).project(points)[0] - pixels, nan=1e4).ravel()

    limits = np.array([np.inf] * 6 + [3.0] * find_focal)
    fit = least_squares(misses, [0, 0, 0, *first[:3, 3], *[0.0] * find_focal], bounds=(-limits, limits), x_scale="jac")
    camera, errors = camera_at(fit.x), np.linalg.norm(fit.fun.reshape(-1, 2), axis=1)
    if errors.max() > _WORST_FIT * camera.fx:
        raise UnreadableInput(
            f"{where}: no camera fits these points; point {errors.argmax() + 1} is {errors.max():.0f} pixels out. "
            "Check that each pixel goes with its place, and give the lens's distortion if it bends straight lines."
        )
    if camera.position[2] <= 0:
        raise UnreadableInput(f"{where}: these put the camera under the floor. Seen from above, y is to the left of x.")
    noise_px = max(_CLICK_PX, math.sqrt(2 * fit.cost / max(len(fit.fun) - len(fit.x), 1)))
    slopes = np.asarray(fit.jac, dtype=float)
    doubts = noise_px * np.sqrt(np.abs(np.diag(np.linalg.inv(slopes.T @ slopes + 1e-9 * np.eye(len(fit.x))))))
    if find_focal and doubts[6] > _MOST_FOCAL_DOUBT:
        raise UnreadableInput(f"{where}: these do not settle the focal length. Give fx, or points further apart.")
    pose = camera.world_from_camera.copy()
    pose[:3, 3] += middle
    # The points tie the floor to the image, so it is known better than from a tape measure and a protractor.
    doubt_deg = max(0.25, math.degrees(2 * noise_px / camera.fx))
    return replace(camera, world_from_camera=pose, floor_z=float(middle[2]), floor_doubt_deg=doubt_deg)


def _from_homography(flat: Array, places: Array, where: str) -> Array:
    scale = np.abs(places).max() or 1.0
    floor = np.column_stack([places / scale, np.ones(len(places))])
    rows = np.block([[floor, 0 * floor, -flat[:, :1] * floor], [0 * floor, floor, -flat[:, 1:] * floor]])
    _, strengths, directions = np.linalg.svd(np.nan_to_num(rows))
    homography = directions[-1].reshape(3, 3)
    if strengths[7] < 1e-4 * strengths[0] or np.linalg.cond(homography) > 1e5:
        raise UnreadableInput(f"{where}: too many lie on one line. Give four that form a wide quadrilateral.")
    homography = homography / (scale, scale, 1)
    along_x, along_y, origin = (
        homography.T * np.sign(homography[2, 2]) / np.linalg.norm(homography[:, :2], axis=0).mean()
    )
    camera_from_world = np.eye(4)
    camera_from_world[:3, :3] = nearest_rotation(np.column_stack([along_x, along_y, np.cross(along_x, along_y)]))
    camera_from_world[:3, 3] = origin
    return np.asarray(np.linalg.inv(camera_from_world), dtype=float)
