"""Measured points, from a depth image, a lidar sweep or a metric depth model."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from perception.errors import UnreadableInput
from perception.text_file import unopenable
from perception.vision import models
from perception.vision.camera import Array, Camera, transformed
from perception.vision.pictures import MAX_PIXELS, opened_image
from perception.wording import quoted

if TYPE_CHECKING:
    from PIL.Image import Image

DEPTH_MODELS = {
    "indoor": "depth-anything/Depth-Anything-V2-Metric-Indoor-Small-hf",
    "outdoor": "depth-anything/Depth-Anything-V2-Metric-Outdoor-Small-hf",
}
MAX_LIDAR_BYTES = 500_000_000

_CLOUD_COLUMNS = 320
# One standard deviation of a range, as a share of it.
_DOUBTS = {"depth": 0.015, "lidar": 0.002, "depth model": 0.15}


class Cloud(NamedTuple):
    """Points that a camera can see, in its own axes, each with its pixel."""

    pixels: Array
    points: Array
    means: str

    @property
    def doubt(self) -> float:
        return _DOUBTS[self.means]


def read_depth(path: Path, unit_m: float | None = None) -> Array:
    """Metres along the camera's axis, and NaN where there is no reading. By default integers are mm, and floats m."""
    if path.suffix.lower() == ".npy":
        stored = _read_array(path).squeeze()
    else:
        with opened_image(path) as image:
            stored = np.asarray(image)
    if stored.ndim != 2 or stored.dtype.itemsize < 2:
        raise UnreadableInput(f"{path}: is a picture, not depth. Give one channel of 16-bit integers, or of floats.")
    is_whole = stored.dtype.kind in "iu"
    is_read = np.isfinite(stored) & (stored > 0) & ((stored != 65535) | (not is_whole))
    metres = np.where(is_read, stored.astype(float) * (unit_m or (0.001 if is_whole else 1.0)), np.nan)
    if is_read.any() and not 0.05 < (usual := np.median(metres[::4, ::4][is_read[::4, ::4]])) < 200:
        raise UnreadableInput(f"{path}: its depths come to about {usual:.3g} m. Give the camera's depth_unit.")
    return metres


def metric_model(model: str) -> models.Loaded:
    """`model` is "indoor", "outdoor", a name on the Hub or a folder."""
    name = DEPTH_MODELS.get(model, model)
    if getattr(models.configuration(name), "depth_estimation_type", None) != "metric":
        raise UnreadableInput(f"{quoted(name)} does not give depth in metres. Use a metric Depth Anything model.")
    return models.load(name, "AutoModelForDepthEstimation", "AutoImageProcessor")


def estimate_depth(image: "Image", model: str = "indoor") -> Array:
    """Metres for each pixel."""
    loaded = metric_model(model)
    outputs = loaded.run(loaded.processor(images=image, return_tensors="pt"))
    [result] = loaded.processor.post_process_depth_estimation(outputs, target_sizes=[image.size[::-1]])
    metres = np.asarray(result["predicted_depth"].cpu().numpy(), dtype=float)
    return np.where(metres > 0, metres, np.nan)


def read_lidar(path: Path, values: int | None = None) -> Array:
    """x, y and z of each point. A .bin holds 32-bit floats, 4 a point as in KITTI; a .pcd.bin 5, as in nuScenes."""
    if path.suffix.lower() == ".npy":
        stored = _read_array(path)
    elif path.suffix.lower() == ".bin":
        values = values or (5 if path.name.lower().endswith(".pcd.bin") else 4)
        try:
            if (size := path.stat().st_size) % (4 * values) or size > MAX_LIDAR_BYTES:
                raise UnreadableInput(f"{path}: is over 500 MB, or is not {values} floats a point. Give lidar_values.")
            stored = np.fromfile(path, dtype="<f4").reshape(-1, values)
        except OSError as error:
            raise unopenable(path, error) from None
    else:
        raise UnreadableInput(f"{path}: a sweep must be .bin (32-bit floats) or .npy. Convert it.")
    if stored.ndim != 2 or stored.shape[1] < 3:
        raise UnreadableInput(f"{path}: must have a row for each point, beginning x, y, z.")
    return np.asarray(stored[np.isfinite(stored[:, :3]).all(axis=1), :3], dtype=float)


def depth_grid(camera: Camera, depth_m: Array, columns: int = _CLOUD_COLUMNS) -> tuple[Array, Array]:
    """Pixels and points in the camera's axes, in about this many columns. Depth may be smaller than the image."""
    height, width = depth_m.shape
    across, down = np.divide(camera.size or (width, height), (width, height))
    if abs(across / down - 1) > 0.02:
        raise UnreadableInput(
            f"its depth is {width} x {height} pixels, which is another shape. Register it to the image."
        )
    step = max(1, width // columns)
    pixels = (np.stack(np.meshgrid(np.arange(0, width, step), np.arange(0, height, step)), -1) + 0.5) * across - 0.5
    return pixels, camera.rays(pixels) * depth_m[::step, ::step, None]


def cloud_of_depth(camera: Camera, depth_m: Array, means: str = "depth") -> Cloud:
    pixels, points = depth_grid(camera, depth_m)
    is_read = np.isfinite(points).all(axis=-1)
    return Cloud(pixels[is_read], points[is_read], means)


def cloud_of_lidar(camera: Camera, sweep: Array, camera_from_lidar: Array) -> Cloud:
    points = transformed(camera_from_lidar, sweep)
    points = points[points[:, 2] > 0.1]
    pixels, _ = camera.project(transformed(camera.world_from_camera, points))
    is_seen = ((pixels >= 0) & (pixels < (camera.size or np.inf))).all(axis=1)
    return Cloud(pixels[is_seen], points[is_seen], "lidar")


def points_in_world(camera: Camera, depth_m: Array) -> Array:
    """For each pixel of a depth image, its point in the world, or NaN."""
    return transformed(camera.world_from_camera, depth_grid(camera, depth_m, depth_m.shape[1])[1])


def _read_array(path: Path) -> Array:
    try:
        stored: Array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise UnreadableInput(f"{path}: cannot be read as a NumPy array ({quoted(error)}). Save it again.") from None
    if not isinstance(stored, np.ndarray) or stored.dtype.kind not in "iuf" or stored.size > MAX_PIXELS:
        raise UnreadableInput(f"{path}: must be one array of at most {MAX_PIXELS // 10**6} million numbers.")
    return stored
