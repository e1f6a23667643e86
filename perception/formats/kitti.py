"""KITTI tracking: boxes in a moving camera's frame, put in place by the calibration and the vehicle's GPS poses."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from perception.errors import UnreadableInput
from perception.formats.boxes import Pose, box_cells, pose, rigid, yawed
from perception.formats.parsing import lines_of, numbers_of, whole
from perception.formats.reading import File, Reading, Row, scores_as_cells
from perception.wording import quoted

FPS = 10
_CAMERA_HEIGHT_M = 1.65
_GPS_HEIGHT_M = 0.93
_WGS84_RADIUS_M = 6_378_137.0
_WGS84_SQUARED_ECCENTRICITY = 6.69437999014e-3
_CAMERA_FROM_UPRIGHT = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_ROAD_FROM_CAMERA = pose([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], [0, 0, _CAMERA_HEIGHT_M])
# From the GPS unit to the rectified camera, last step first. The tracking and object sets spell the names differently.
_CHAIN = (("r_rect", "r0_rect"), ("tr_velo_cam", "tr_velo_to_cam"), ("tr_imu_velo", "tr_imu_to_velo"))
_LABELS = {"person_sitting": "person"}


def read(reading: Reading) -> Iterator[Row]:
    path = reading.path
    world = reading.world_for(path.stem, len(reading.alike))
    lines = [(number, words) for number, words in lines_of(path) if _is_object(words, f"{path}, line {number}")]
    values = [numbers_of(words[:2] + words[3:], f"{path}, line {number}") for number, words in lines]
    scores = scores_as_cells([each[16] if len(each) > 16 else None for each in values])
    time_of, camera_at = reading.frame_clock(FPS, world), _camera_poses(reading)
    for (number, words), each, score in zip(lines, values, scores, strict=True):
        place = f"{path}, line {number}"
        frame, track = whole(each[0], "frame", place), whole(each[1], "track", place, -1)
        height, width, length, x, y, z, turn = each[9:16]
        if min(height, width, length) <= 0 or z <= -1000:
            raise UnreadableInput(
                f"{place}: it has no 3D box, and pixels are not metres. Write 2D tracks as MOT, and give a --camera."
            )
        # The place given is the middle of the bottom face, and the turn is about the camera's y, which points down.
        camera_from_box = pose(_CAMERA_FROM_UPRIGHT @ yawed(-turn), [x, y - height / 2, z])
        cells = box_cells(camera_at(frame, place) @ camera_from_box, (length, width, height), has_front=True)
        label = words[2].lower()
        cells |= {"label": _LABELS.get(label, label), "world": world, "time_us": time_of(frame), "track_id": track}
        seen = {"track": track if track >= 0 else None, "truncated": each[2], "occluded": each[3]}
        yield Row(f"{path}, line", number, cells | seen | score)


def _is_object(words: Sequence[str], place: str) -> bool:
    if len(words) not in (17, 18):
        raise UnreadableInput(
            f"{place}: it has {len(words)} values, where KITTI tracking has 17, or 18 with a score: frame, track, "
            "type, truncated, occluded, alpha, four of the 2D box, h, w, l, x, y, z, rotation_y. Correct or remove it."
        )
    return words[2].lower() != "dontcare"


def _camera_poses(reading: Reading) -> Callable[[int, str], Pose]:
    options = reading.options
    if (frame := options.get("frame")) is not None:
        if frame != "camera":
            raise UnreadableInput(f"--frame is {quoted(frame)}. For KITTI it can only be camera.")
        return lambda _frame, _place: _ROAD_FROM_CAMERA
    poses_file = _companion(reading.path, options.get("poses"), "oxts", "--poses")
    calibration_file = _companion(reading.path, options.get("calibration"), "calib", "--calibration")
    gps_from_camera = np.linalg.inv(_camera_from_gps(calibration_file))
    cameras = [each @ gps_from_camera for each in _gps_poses(poses_file, options.get("origin"))]

    def camera_at(frame: int, place: str) -> Pose:
        if frame >= len(cameras):
            raise UnreadableInput(
                f"{place}: it is of frame {frame}, but {poses_file} has only {len(cameras)} poses. "
                "Check that both are of one sequence."
            )
        return cameras[frame]

    return camera_at


def _companion(labels: Path, stated: File | None, folder: str, option: str) -> Path:
    found = labels.absolute().parent.parent / folder if stated is None else Path(stated)
    found = found / labels.name if stated is None or found.is_dir() else found
    if stated is None and not (labels.absolute().parent.name.startswith("label") and found.is_file()):
        raise UnreadableInput(
            f"{labels}: its boxes are in a moving camera's frame, and need the sequence's {folder} file. Keep "
            f"label_02/ and {folder}/ side by side, or pass {option} FILE; or --frame camera, to leave them as seen."
        )
    return found


def _camera_from_gps(path: Path) -> Pose:
    stated = {words[0].removesuffix(":").lower(): (number, words[1:]) for number, words in lines_of(path)}
    chained = np.eye(4)
    for spellings, count in zip(_CHAIN, (9, 12, 12), strict=True):
        number, words = next((stated[name] for name in spellings if name in stated), (0, []))
        if len(words) != count:
            raise UnreadableInput(
                f"{path}: it needs a line {spellings[0].capitalize()} with {count} numbers. Give a calib file."
            )
        place = f"{path}, line {number}"
        chained = chained @ rigid(np.reshape(numbers_of(words, place), (3, -1)), place)
    return chained


def _gps_poses(path: Path, origin: Sequence[float] | None) -> list[Pose]:
    """In a frame of east, north and up, by default on the road where the vehicle starts."""
    fixes = []
    for number, words in lines_of(path):
        fix = numbers_of(words[:6], f"{path}, line {number}")
        if len(words) != 30 or abs(fix[0]) > 90 or abs(fix[1]) > 180:
            raise UnreadableInput(
                f"{path}, line {number}: expected 30 values that begin with latitude, longitude, altitude, roll, pitch "
                "and yaw. Give the sequence's oxts file."
            )
        fixes.append(fix)
    if origin is not None and not (len(origin) == 3 and abs(origin[0]) < 90 and abs(origin[1]) <= 180):
        raise UnreadableInput("--origin is a latitude and a longitude in degrees, and an altitude in metres.")
    if not fixes:
        return []
    latitude, longitude, altitude = origin or (*fixes[0][:2], fixes[0][2] - _GPS_HEIGHT_M)
    flattening = 1 - _WGS84_SQUARED_ECCENTRICITY * math.sin(math.radians(latitude)) ** 2
    east_radius = _WGS84_RADIUS_M / math.sqrt(flattening)
    north_radius = east_radius * (1 - _WGS84_SQUARED_ECCENTRICITY) / flattening
    return [
        pose(
            Rotation.from_euler("xyz", fix[3:]).as_matrix(),
            [
                math.radians(math.remainder(fix[1] - longitude, 360)) * east_radius * math.cos(math.radians(fix[0])),
                math.radians(fix[0] - latitude) * north_radius,
                fix[2] - altitude,
            ],
        )
        for fix in fixes
    ]
