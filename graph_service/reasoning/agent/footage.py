"""The files that come with a question, as numbered frames, each with its camera and its depth where it has them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from perception.errors import UnreadableInput
from perception.text_file import open_text
from perception.vision import video
from perception.vision.camera_file import Mount, parse_mounts, read_mounts
from perception.vision.inputs import IMAGE_SUFFIXES, Input, inputs_of
from perception.vision.pictures import Picture, open_picture

MOST_FRAMES = 500
MOST_FRAMES_OF_VIDEO = 60
LARGEST_SIDE_PX = 1600

_SHORTEST_STEP_S = 0.1
_CAMERA_SUFFIXES = (".yaml", ".yml", ".json")
_MATRIX_CHARACTERS = 4000
_ROLES = re.compile(r"colou?r|rgb|image|img|frame|depth|pose")


@dataclass(frozen=True)
class Frame:
    source: Input
    size: tuple[int, int]
    """As the kernel gets it."""
    time_us: int | None
    has_lens: bool
    original_size: tuple[int, int]
    decoded: Picture | None
    """Kept for video. A still is read again when it is needed."""


class Footage:
    """Opens no file but those that it is given, whatever a camera file names."""

    def __init__(self, files: Sequence[Path], timezone: str | None = None) -> None:
        self.inputs = _inputs(list(dict.fromkeys(files)))
        self._open = lru_cache(maxsize=4)(lambda path: open_picture(path, timezone))
        videos = sum(each.is_moving_picture for each in self.inputs)
        if len(self.inputs) - videos > MOST_FRAMES or videos > MOST_FRAMES_OF_VIDEO // 2:
            raise UnreadableInput(
                f"The agent takes at most {MOST_FRAMES} images and {MOST_FRAMES_OF_VIDEO // 2} videos. Give fewer."
            )
        self.frames: list[Frame] = []
        for source in self.inputs:
            if source.is_moving_picture:
                self._add_video(source, MOST_FRAMES_OF_VIDEO // videos)
            else:
                self._add(source, self._open(source.path))

    def picture(self, index: int) -> Picture:
        frame = self.frames[index]
        return frame.decoded or _scaled(self._open(frame.source.path))

    def described(self) -> list[dict[str, Any]]:
        start_us = min((frame.time_us for frame in self.frames if frame.time_us is not None), default=0)
        return [
            {
                "name": frame.source.path.name,
                "width": frame.size[0],
                "height": frame.size[1],
                "time_s": None if frame.time_us is None else (frame.time_us - start_us) / video.US_PER_S,
                "has_lens": frame.has_lens,
                "has_pose": bool(frame.source.mount and frame.source.mount.is_placed),
                "has_depth": bool(frame.source.depth or frame.source.lidar),
            }
            for frame in self.frames
        ]

    def _add_video(self, source: Input, most: int) -> None:
        recording = video.probe(source.path)
        # Steps are counted on the clock, so a copy of an undated recording would otherwise give other frames.
        recording = recording if recording.is_dated else recording._replace(start_us=0)
        for count, picture in enumerate(video.frames(recording, max(_SHORTEST_STEP_S, recording.seconds / most))):
            if count > most + 1:
                raise UnreadableInput(f"{source.path}: is longer than it says. Convert it to MP4.")
            self._add(source, picture)

    def _add(self, source: Input, picture: Picture) -> None:
        size, has_lens = picture.image.size, bool(source.mount or picture.focal_px)
        kept = _scaled(picture) if source.is_moving_picture else None
        self.frames.append(Frame(source, _fitted(size), picture.time_us, has_lens, size, kept))


def matrix_in(path: Path) -> list[float] | None:
    """The numbers of a text file that holds a lens's matrix or a pose, and nothing else."""
    if path.suffix.lower() == ".txt":
        with suppress(ValueError, UnreadableInput), open_text(path) as file:
            numbers = [float(word) for word in re.findall(r"[^\s,;\[\]]+", file.read(_MATRIX_CHARACTERS))]
            return numbers if len(numbers) in (9, 12, 16) else None
    return None


def _inputs(files: list[Path]) -> list[Input]:
    if missing := [path for path in files if not path.is_file()]:
        raise UnreadableInput(f"{missing[0]}: there is no such file. Check the path.")
    matrices = {path: numbers for path in files if (numbers := matrix_in(path))}
    lenses = [path for path, numbers in matrices.items() if len(numbers) == 9 or "intrinsic" in path.name.lower()]
    cameras = [*(path for path in files if path.suffix.lower() in _CAMERA_SUFFIXES), *lenses]
    if len(cameras) > 1:
        raise UnreadableInput(f"{cameras[1]}: is a second camera file, after {cameras[0].name}. Give one.")
    rest = [path for path in files if path not in cameras]
    if cameras and not lenses:
        mounts = read_mounts(cameras[0])
        if len(mounts) > 1 or mounts[0].pose or mounts[0].depth or mounts[0].lidar:
            return inputs_of(rest, mounts, _refuse, look_beside=False)
        return _paired(rest, mounts[0])
    return _paired(rest, _lens(lenses[0], matrices[lenses[0]]) if lenses else None)


def _lens(path: Path, numbers: list[float]) -> Mount:
    across = 3 if len(numbers) == 9 else 4
    matrix = [numbers[row * across : row * across + 3] for row in range(3)]
    return parse_mounts({"camera_matrix": matrix}, str(path))[0]


def _paired(files: list[Path], mount: Mount | None) -> list[Input]:
    """By name, where no camera file says: frame-7.color.jpg goes with frame-7.depth.png and frame-7.pose.txt."""
    roles: dict[str, dict[str, Path]] = {"picture": {}, "depth": {}, "pose": {}}
    for path in files:
        role, key = _role_of(path), re.sub(r"[\W_]+", "", _ROLES.sub("", path.stem.lower()))
        if key in roles[role] and (role != "picture" or any(_role_of(each) != role for each in files)):
            raise UnreadableInput(f"{path}: is numbered like another {role}. Give each image's files their own number.")
        roles[role][str(path) if key in roles[role] else key] = path
    pictures, depths, poses = roles.values()
    for key, path in (*depths.items(), *poses.items()):
        if key not in pictures or Input(pictures[key], None).is_moving_picture:
            raise UnreadableInput(f"{path}: goes with no image. Name them alike, as 7.color.jpg and 7.depth.png.")
    if poses and (mount is None or len(poses) < len(pictures)):
        raise UnreadableInput("Poses need the camera's intrinsics, and a pose for every image. Attach what is missing.")
    if mount and poses:
        mount = replace(mount, is_placed=True, pose="by name", up=mount.up or "auto")
    if mount and depths:
        mount = replace(mount, depth="by name")
    return [Input(path, mount, poses.get(key), depths.get(key)) for key, path in pictures.items()]


def _role_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix == ".npy" or (suffix in (".png", ".tif", ".tiff", ".pgm") and _is_named_depth(path)):
        return "depth"
    if suffix in IMAGE_SUFFIXES | video.VIDEO_SUFFIXES:
        return "picture"
    if matrix_in(path):
        return "pose"
    raise UnreadableInput(f"{path}: is not an image, a video, depth, a pose, intrinsics or a camera file.")


def _is_named_depth(path: Path) -> bool:
    return "depth" in path.name.lower() or path.parent.name.lower() in ("depth", "depths")


def _scaled(picture: Picture) -> Picture:
    image = picture.image.resize(_fitted(picture.image.size))
    return picture._replace(
        image=image, focal_px=picture.focal_px and picture.focal_px * image.width / picture.image.width
    )


def _fitted(size: tuple[int, int]) -> tuple[int, int]:
    scale = min(1.0, LARGEST_SIDE_PX / max(size))
    return round(size[0] * scale), round(size[1] * scale)


def _refuse(_: Path, reason: str) -> NoReturn:
    raise UnreadableInput(reason)
