"""Which camera took each file, and where its depth, lidar and pose are."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from perception.errors import UnreadableInput
from perception.text_file import open_text
from perception.vision.camera import Camera
from perception.vision.camera_file import Mount
from perception.vision.video import VIDEO_SUFFIXES
from perception.wording import listed, quoted

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".avif", ".bmp", ".gif", ".ppm", ".pgm"}
)

_UNREAD_SUFFIXES = frozenset({".heic", ".heif", ".jxl", ".jp2"})
"""In a folder, these are refused by name, and not passed over as if they were no pictures."""
_LONGEST_POSE = 4000


class Input(NamedTuple):
    path: Path
    mount: Mount | None
    pose: Path | None = None
    depth: Path | None = None
    lidar: Path | None = None
    is_live: bool = False

    @property
    def is_moving_picture(self) -> bool:
        return self.is_live or self.path.suffix.lower() in VIDEO_SUFFIXES

    def posed_camera(self) -> Camera | None:
        if self.mount is None or self.pose is None:
            return self.mount.camera if self.mount else None
        with open_text(self.pose) as file:
            return self.mount.posed(re.findall(r"[^\s,;\[\]]+", file.read(_LONGEST_POSE)), str(self.pose))


def inputs_of(
    paths: Sequence[Path], mounts: Sequence[Mount], refuse: Callable[[Path, str], object], *, look_beside: bool
) -> list[Input]:
    """Without `look_beside`, a file that the camera file names must be among `paths`, and no other is opened."""
    files = list(dict.fromkeys(file for path in paths for file in (_files_in(path) if look_beside else [path])))
    by_name = {file.name: file for file in files}

    def companion(path: Path, pattern: str) -> Path:
        name = pattern.replace("{stem}", path.name.partition(".")[0]).replace("{name}", path.stem)
        if not look_beside and Path(name).name not in by_name:
            raise UnreadableInput(f"{path}: goes with {quoted(Path(name).name)}, which was not sent. Send it too.")
        return path.parent / name if look_beside else by_name[Path(name).name]

    found: dict[Path, Input | UnreadableInput] = {}
    for path in files:
        try:
            mount = _mount_of(path, mounts)
            patterns = (mount.pose, mount.depth, mount.lidar) if mount else (None, None, None)
            pose, depth, lidar = (companion(path, name) if name else None for name in patterns)
            found[path] = each = Input(path, mount, pose, depth, lidar)
            if each.is_moving_picture and any(patterns):
                raise UnreadableInput(f"{path}: depth, lidar and pose files go with images, not video. Remove them.")
        except UnreadableInput as error:
            found[path] = error
    # So that a whole folder can be given: its depth images are not pictures.
    companions = {
        file.resolve()
        for each in found.values()
        if isinstance(each, Input)
        for file in (each.pose, each.depth, each.lidar)
        if file
    }
    found = {path: each for path, each in found.items() if path.resolve() not in companions}
    for path, result in found.items():
        if isinstance(result, UnreadableInput):
            refuse(path, str(result))
    return [each for each in found.values() if isinstance(each, Input)]


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    suffixes = IMAGE_SUFFIXES | VIDEO_SUFFIXES | _UNREAD_SUFFIXES
    files = [each for each in path.iterdir() if each.suffix.lower() in suffixes and not each.name.startswith(".")]
    if not files:
        raise UnreadableInput(f"{path}: holds no images or video. Check the folder.")
    return sorted(files, key=lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(20), each.name))


def _mount_of(path: Path, mounts: Sequence[Mount]) -> Mount | None:
    if len(mounts) <= 1 and not any(mount.images for mount in mounts):
        return mounts[0] if mounts else None

    def took_it(mount: Mount, place: str) -> bool:
        if mount.images:
            return fnmatchcase(path.absolute().as_posix().lower(), f"*/{mount.images.lower()}")
        return re.search(rf"(?<![a-z0-9]){re.escape(mount.camera.name.lower())}(?![a-z0-9])", place.lower()) is not None

    for place in (path.name, path.parent.name):
        # "front" is also in the name of an image from "front_left".
        fitting = sorted((each for each in mounts if took_it(each, place)), key=lambda each: -len(each.camera.name))
        if fitting and all(each.camera.name.lower() in fitting[0].camera.name.lower() for each in fitting):
            return fitting[0]
    raise UnreadableInput(
        f"{path}: is not from exactly one of the cameras {listed(each.camera.name for each in mounts)}. "
        "Put the camera's name in the file's, or give the camera an `images` pattern."
    )
