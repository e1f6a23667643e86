"""The camera that took a picture, as its files state it, in a world whose z is up."""

import math
from collections.abc import Sequence
from dataclasses import replace

from perception.errors import UnreadableInput
from perception.vision import depth
from perception.vision.camera import Array, Camera
from perception.vision.camera_file import Mount
from perception.vision.inputs import Input
from perception.vision.upright import find_level

_EXIF_FOCAL_DOUBT = 0.04
_ASSUMED_FOV_DEG, _ASSUMED_FOCAL_DOUBT = 65.0, 0.35
_FRAMES_TO_LEVEL = 12


class Siting:
    def __init__(self) -> None:
        self._levels: dict[Mount | None, tuple[Array, bool]] = {}

    def level(self, inputs: Sequence[Input]) -> None:
        """Finds which way is up for each camera whose file leaves that to its depth."""
        for mount in {each.mount for each in inputs}:
            if mount is None or not (mount.up == "auto" or (mount.depth and not mount.is_placed)):
                continue
            own = [each for each in inputs if each.mount is mount][: None if mount.pose else 1]
            frames = []
            for each in own[:: len(own) // _FRAMES_TO_LEVEL + 1]:
                try:
                    if each.depth and (camera := each.posed_camera()):
                        frames.append((camera, depth.read_depth(each.depth, mount.depth_unit_m)))
                except UnreadableInput:
                    continue  # refused by name when its turn comes
            if frames:
                self._levels[mount] = find_level(frames)

    def camera_of(
        self, source: Input, name: str, size: tuple[int, int], focal_px: float | None, *, assume_lens: bool = False
    ) -> Camera:
        if camera := source.posed_camera():
            if source.mount in self._levels:
                upright, has_floor = self._levels[source.mount]
                pose = upright @ camera.world_from_camera
                camera = replace(camera, world_from_camera=pose, floor_z=0.0 if has_floor else None)
            return camera.for_image(*size, name)
        if focal_px is None and not assume_lens:
            raise UnreadableInput(
                f"{name}: has no focal length in its EXIF, so pixels give no metres. Give a camera file."
            )
        doubt = _EXIF_FOCAL_DOUBT if focal_px else _ASSUMED_FOCAL_DOUBT
        focal_px = focal_px or max(size) / 2 / math.tan(math.radians(_ASSUMED_FOV_DEG) / 2)
        return Camera(focal_px, focal_px, size[0] / 2, size[1] / 2, size=size, focal_doubt=doubt)
