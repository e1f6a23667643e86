"""CLEVR scenes: each is a world, looked at from its camera's side."""

import math
from collections.abc import Iterator
from pathlib import PurePath

from pydantic import BaseModel, Field, FiniteFloat

from perception.formats.parsing import shaped
from perception.formats.reading import Reading, Row
from perception.json_file import read_json

_Point = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class _Object(BaseModel):
    shape: str
    centre: _Point = Field(alias="3d_coords")
    rotation: FiniteFloat = 0
    color: str | None = None
    material: str | None = None
    size: str | None = None


class _Scene(BaseModel):
    objects: list[_Object]
    image_filename: str | None = None
    directions: dict[str, _Point] = {}


class _Scenes(BaseModel):
    scenes: list[_Scene]


def read(reading: Reading) -> Iterator[Row]:
    path, document = reading.path, read_json(reading.path)
    is_one = isinstance(document, dict) and "scenes" not in document
    scenes = [shaped(_Scene, document, path, "CLEVR")] if is_one else shaped(_Scenes, document, path, "CLEVR").scenes
    for index, scene in enumerate(scenes):
        name = PurePath(scene.image_filename).stem if scene.image_filename else f"{path.stem}-{index}"
        world = reading.world_for(name, len(scenes) * len(reading.alike))
        if behind := scene.directions.get("behind"):
            reading.setting(world).view_deg = math.degrees(math.atan2(behind[1], behind[0]))
        for number, thing in enumerate(scene.objects):
            x, y, z = thing.centre
            cells = {"world": world, "id": number, "label": thing.shape, "x": x, "y": y, "z": z}
            # Everything rests on the floor, and is as wide as it is high.
            cells |= dict.fromkeys(("length", "width", "height"), 2 * z)
            # The generator draws the angle from 0 to 360, and hands it to Blender, which reads radians.
            cells["yaw_rad"] = math.remainder(thing.rotation, math.tau) if thing.shape == "cube" else 0
            looks = {"color": thing.color, "material": thing.material, "size_class": thing.size}
            yield Row(f"{path}, scene {index}, object", number, cells | looks)
