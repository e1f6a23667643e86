"""Camera files: one camera or several, and where each one's images, depth and poses are. See docs/cameras.md."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from perception.errors import UnreadableInput
from perception.vision.camera import BODY_FROM_OPTICAL, Array, Camera, levelling, nearest_rotation, pose_of
from perception.vision.floor_points import calibrated
from perception.wording import listed, quoted, suggestion
from perception.yaml_file import read_yaml

MAX_CAMERAS = 64

_PLACEMENTS = ("height_m", "world_from_camera", "floor_points")
_WITH_HEIGHT = ("x", "y", "yaw_deg", "pitch_deg", "roll_deg")
_KEYS = (
    "name", "fx", "fy", "cx", "cy", "camera_matrix", "horizontal_fov_deg", "width", "height", "distortion", "lens",
    *_PLACEMENTS, *_WITH_HEIGHT, "axes", "up", "floor_z", "floor_doubt_deg", "range_m", "moving",
    "images", "stream", "pose", "depth", "depth_unit", "lidar", "lidar_values", "camera_from_lidar",
)  # fmt: skip
# As ROS's camera_calibration writes them. Its last two describe the rectified image, which is another camera.
_ROS_NAMES = {
    "camera_name": "name", "image_width": "width", "image_height": "height", "distortion_model": "lens",
    "distortion_coefficients": "distortion", "rectification_matrix": None, "projection_matrix": None,
}  # fmt: skip
_IS_FISHEYE = {"pinhole": False, "plumb_bob": False, "rational_polynomial": False, "fisheye": True, "equidistant": True}
_STATED_FROM_OPTICAL = {"optical": np.eye(3), "body": BODY_FROM_OPTICAL, "opengl": np.diag([1.0, -1.0, -1.0])}
_UPS = {"z": (0, 0, 1), "-z": (0, 0, -1), "y": (0, 1, 0), "-y": (0, -1, 0), "x": (1, 0, 0), "-x": (-1, 0, 0), "auto": 0}
_DEPTH_UNITS_M = {"mm": 0.001, "cm": 0.01, "m": 1.0}
_STEEP = 0.9
_LOWEST_CAMERA_M = 0.1
_HIGHEST_CAMERA_M = 150.0


@dataclass(frozen=True, eq=False)
class Mount:
    """A camera, with what its file says of its recordings. Names of files may hold {stem} and {name}."""

    camera: Camera
    is_placed: bool = True
    """False where the file gives only the lens."""
    range_m: float | None = None
    moving: bool = False
    images: str | None = None
    stream: str | None = None
    pose: str | None = None
    depth: str | None = None
    depth_unit_m: float | None = None
    lidar: str | None = None
    lidar_values: int | None = None
    camera_from_lidar: Array | None = None
    axes: str = "optical"
    up: str | None = None
    stated_floor: bool = False

    def posed(self, stated: object, where: str) -> Camera:
        """The camera at a `world_from_camera` that is in this file's conventions."""
        pose = rigid(stated, where)
        pose[:3, :3] = pose[:3, :3] @ _STATED_FROM_OPTICAL[self.axes]
        if self.up is None and (stance := _odd_stance(pose)):
            raise UnreadableInput(
                f"{where}: has the camera {stance}. Its axes are taken as x right, y down, z forward, in a world with "
                "z up. If they differ, give the camera file `axes: body`, `axes: opengl`, or an `up` such as -y or "
                "auto. If the matrix is camera_from_world, invert it. If the camera does stand so, give `up: z`."
            )
        if self.up not in (None, "auto"):
            pose = levelling(np.array(_UPS[self.up or "z"], dtype=float)) @ pose
        # Poses with an origin of their own, such as the first frame or sea level, say nothing of the floor.
        is_over_floor = self.up != "auto" and _LOWEST_CAMERA_M < pose[2, 3] < _HIGHEST_CAMERA_M
        floor_z = self.camera.floor_z if self.stated_floor else 0.0 if is_over_floor else None
        return replace(self.camera, world_from_camera=pose, floor_z=floor_z)


def read_mounts(path: str | Path) -> list[Mount]:
    # Two cameras of one name would each take the other's sightings for its own.
    return parse_mounts(read_yaml(path), str(path), Path(path).stem)


def parse_mounts(document: object, origin: str, usual_name: str = "camera") -> list[Mount]:
    """Keys beside `cameras` hold for each of them."""
    shared = _Fields(document, origin, "cameras").values
    if "cameras" not in shared:
        return [_mount(_Fields({"name": usual_name} | shared, origin))]
    entries = shared.pop("cameras")
    if not isinstance(entries, Mapping | list) or not 0 < len(entries) <= MAX_CAMERAS:
        raise UnreadableInput(f"{origin}: `cameras` must list 1 to {MAX_CAMERAS} cameras, each under its name.")
    mounts = []
    for name, entry in entries.items() if isinstance(entries, Mapping) else enumerate(entries, 1):
        where = f"{origin}, camera {quoted(name)}"
        mounts.append(_mount(_Fields(shared | {"name": name} | _Fields(entry, where).values, where)))
    if len({mount.camera.name for mount in mounts}) < len(mounts):
        raise UnreadableInput(f"{origin}: two cameras have one name. Give each its own.")
    if len(mounts) > 1 and (loose := [each.camera.name for each in mounts if not each.is_placed]):
        raise UnreadableInput(f"{origin}: {listed(loose)} must say where it stands, with one of {listed(_PLACEMENTS)}.")
    return mounts


def rigid(stated: object, where: str) -> Array:
    """A 4 x 4 transform, from its 3 or 4 rows."""
    values = _numbers(stated, (12, 16), where)
    pose = np.vstack([values[:12].reshape(3, 4), [0, 0, 0, 1]])
    rotation = nearest_rotation(pose[:3, :3])
    if len(values) == 16 and not np.allclose(values[12:], pose[3], atol=1e-6):
        raise UnreadableInput(
            f"{where}: its last row must be 0 0 0 1. Write it by rows, with the position last in each."
        )
    if np.abs(rotation - pose[:3, :3]).max() > 0.02:
        raise UnreadableInput(f"{where}: its first three columns are not a rotation. Remove any scale or mirroring.")
    pose[:3, :3] = rotation
    return pose


def _odd_stance(pose: Array) -> str | None:
    """A matrix in other conventions is still a rotation, and shows only in how it has the camera stand."""
    right, down, ahead = pose[2, :3]
    if abs(ahead) > _STEEP:
        return "looking straight up" if ahead > 0 else None
    return None if -down > abs(right) else "upside down" if down > abs(right) else "on its side"


class _Fields:
    def __init__(self, stated: object, where: str, *more_keys: str) -> None:
        if not isinstance(stated, Mapping):
            raise UnreadableInput(f"{where}: expected a camera's keys and values, such as `fx: 720` and `height_m: 3`.")
        self.where = where
        self.values: dict[str, Any] = {}
        for written, value in stated.items():
            key = str(written).strip().lower()
            if (known := _ROS_NAMES.get(key, key)) is None:
                continue
            if known not in (*_KEYS, *more_keys):
                raise UnreadableInput(
                    f"{where}: unknown key {quoted(written)}. {suggestion(key, (*_KEYS, *more_keys))}"
                )
            if known in self.values:
                raise UnreadableInput(f"{where}: {known} is given twice. Keep one of them.")
            if value is None and known not in ("floor_z", "distortion"):
                raise UnreadableInput(f"{where}: {known} has no value. Give it one, or remove it.")
            if value is not None or known == "floor_z":
                self.values[known] = value

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def number(self, key: str, low: float = -1e8, high: float = 1e8, *, default: float | None = None) -> float:
        if key not in self and default is None:
            raise UnreadableInput(f"{self.where}: lacks {key}. Add it.")
        value = float(_numbers(self.values.get(key, default), (1,), f"{self.where}, {key}")[0])
        if not low <= value <= high:
            raise UnreadableInput(f"{self.where}: {key} is {value:g}, and must be from {low:g} to {high:g}.")
        return value

    def choice(self, key: str, choices: Mapping[str, object]) -> str | None:
        if key not in self:
            return None
        if (word := str(self.values[key]).strip().lower()) not in choices:
            raise UnreadableInput(f"{self.where}: {key} cannot be {quoted(word)}. {suggestion(word, choices)}")
        return word

    def text(self, key: str) -> str | None:
        if not isinstance(value := self.values.get(key), str | None):
            raise UnreadableInput(f"{self.where}: {key} must be text. Put it in quotes.")
        return value


def _mount(fields: _Fields) -> Mount:
    where, values = fields.where, fields.values
    placements = [key for key in _PLACEMENTS if key in fields]
    if len(placements) > 1:
        raise UnreadableInput(f"{where}: has both {' and '.join(placements)}. Keep one of them.")
    if "height" in fields and "width" not in fields:
        raise UnreadableInput(f"{where}: `height` is the image's, and goes with `width`. The camera's is `height_m`.")
    if "height_m" not in fields and (stray := [key for key in _WITH_HEIGHT if key in fields]):
        raise UnreadableInput(f"{where}: {stray[0]} goes with height_m. Add that, or remove {stray[0]}.")
    if "lidar" in fields and "camera_from_lidar" not in fields:
        raise UnreadableInput(f"{where}: lidar goes with camera_from_lidar. Add it.")
    unit = str(values.get("depth_unit")).lower()
    mount = Mount(
        _lens(fields),
        is_placed=bool(placements) or "pose" in fields,
        range_m=fields.number("range_m", 0.1, 10_000) if "range_m" in fields else None,
        moving=fields.choice("moving", {"true": 1, "false": 0}) == "true",
        images=fields.text("images"),
        stream=fields.text("stream"),
        pose=fields.text("pose"),
        depth=fields.text("depth"),
        depth_unit_m=_DEPTH_UNITS_M.get(unit) or fields.number("depth_unit", 1e-9, 10) if unit != "none" else None,
        lidar=fields.text("lidar"),
        lidar_values=int(fields.number("lidar_values", 3, 32)) if "lidar_values" in fields else None,
        camera_from_lidar=rigid(values["camera_from_lidar"], f"{where}, camera_from_lidar")
        if "lidar" in fields
        else None,
        axes=fields.choice("axes", _STATED_FROM_OPTICAL) or "optical",
        up=fields.choice("up", _UPS),
        stated_floor="floor_z" in fields,
    )
    return replace(mount, camera=_placed(mount, fields))


def _lens(fields: _Fields) -> Camera:
    where, values = fields.where, fields.values
    size = (int(fields.number("width", 8, 1e5)), int(fields.number("height", 8, 1e5))) if "width" in fields else None
    if "camera_matrix" in fields:
        matrix = _numbers(values["camera_matrix"], (9,), f"{where}, camera_matrix")
        if matrix[6:].any() != (matrix[8] == 1) or matrix[6:8].any():
            raise UnreadableInput(f"{where}: camera_matrix must be by rows: fx 0 cx, 0 fy cy, 0 0 1.")
        fields.values = dict(zip(("fx", "cx", "fy", "cy"), matrix[[0, 2, 4, 5]].tolist(), strict=True)) | values
    cx = fields.number("cx", -1e5, 1e5, default=None if size is None else size[0] / 2)
    cy = fields.number("cy", -1e5, 1e5, default=None if size is None else size[1] / 2)
    half_width, usual = cx if size is None else size[0] / 2, None
    if "horizontal_fov_deg" in fields:
        usual = half_width / math.tan(math.radians(fields.number("horizontal_fov_deg", 1, 170)) / 2)
    elif "floor_points" in fields:
        usual = 1.5 * half_width
    if 0 < (fx := fields.number("fx", default=usual)) < max(20, half_width / 8):
        raise UnreadableInput(f"{where}: fx is {fx:g}. Give it in pixels: mm x the image's width / the sensor's in mm.")
    fisheye = _IS_FISHEYE[fields.choice("lens", _IS_FISHEYE) or "pinhole"]
    terms = _numbers(values.get("distortion", []), (0, 4) if fisheye else (0, 1, 2, 4, 5, 8), f"{where}, distortion")
    return Camera(
        fields.number("fx", 20, 1e6, default=fx), fields.number("fy", 20, 1e6, default=fx), cx, cy,
        size=size, distortion=tuple(terms.tolist()), fisheye=fisheye, name=str(values.get("name", "camera"))[:100],
        floor_z=None if values.get("floor_z") is None else fields.number("floor_z"),
    )  # fmt: skip


def _placed(mount: Mount, fields: _Fields) -> Camera:
    where, values, camera = fields.where, fields.values, mount.camera
    if "world_from_camera" in fields:
        camera = mount.posed(values["world_from_camera"], f"{where}, world_from_camera")
    elif "height_m" in fields:
        x, y, yaw, roll = (fields.number(key, default=0) for key in ("x", "y", "yaw_deg", "roll_deg"))
        z = (camera.floor_z or 0.0) + fields.number("height_m", 0.01, 1000)
        pose = pose_of((x, y, z), yaw_deg=yaw, pitch_deg=fields.number("pitch_deg", -90, 90, default=0), roll_deg=roll)
        camera = replace(camera, world_from_camera=pose, floor_z=camera.floor_z if mount.stated_floor else 0.0)
    elif "floor_points" in fields:
        find_focal = "fx" not in fields and "horizontal_fov_deg" not in fields
        points = _floor_points(values["floor_points"], f"{where}, floor_points")
        camera = calibrated(camera, *points, find_focal=find_focal, where=f"{where}, floor_points")
    if camera.floor_z is not None and "pose" not in fields and camera.floor_z >= camera.position[2]:
        raise UnreadableInput(f"{where}: floor_z is not below the camera. Correct it, or give the camera's height_m.")
    return replace(camera, floor_doubt_deg=fields.number("floor_doubt_deg", 0.01, 20, default=camera.floor_doubt_deg))


def _floor_points(stated: object, where: str) -> tuple[Array, Array]:
    if (
        not isinstance(stated, list)
        or not 4 <= len(stated) <= 1000
        or not all(isinstance(each, Mapping) and set(each) == {"pixel", "floor"} for each in stated)
    ):
        raise UnreadableInput(f"{where}: list 4 to 1,000, each such as {{pixel: [412, 630], floor: [2.5, 0]}}.")
    pixels, places = (
        np.array([_numbers(each[key], (2,), f"{where}, {key} {number}") for number, each in enumerate(stated, 1)])
        for key in ("pixel", "floor")
    )
    return pixels, places


def _numbers(stated: Any, counts: tuple[int, ...], where: str) -> Array:
    """Text is let through, since YAML reads 7.2e2 as text."""
    cells = stated.get("data") if isinstance(stated, Mapping) else stated
    try:
        values = np.array(np.nan if isinstance(cells, bool) else cells, dtype=float).ravel()
    except (TypeError, ValueError, OverflowError):
        values = np.array([np.nan])
    if len(values) not in counts or not np.isfinite(values).all():
        wanted = "a number, with a point for decimals" if counts == (1,) else f"{' or '.join(map(str, counts))} numbers"
        raise UnreadableInput(f"{where}: {quoted(stated)} must be {wanted}.")
    return values
