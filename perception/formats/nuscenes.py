"""nuScenes-style infos, as MMDetection3D 1.1 writes them: boxes in the lidar's frame, with the vehicle's poses."""

import math
from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from perception.errors import UnreadableInput
from perception.formats.boxes import box_cells, pose, rigid, yawed
from perception.formats.names import Names
from perception.formats.parsing import shaped
from perception.formats.reading import Reading, Row
from perception.json_file import read_json
from perception.wording import quoted

_MatrixRow = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
_Matrix = Annotated[list[_MatrixRow], Field(min_length=3, max_length=4)]
# Infos of other data sets have the same keys, but place a box by its bottom, or in a camera's frame.
_CENTRED_IN_LIDAR = ("nuscenes", "lyft")
_UNCLASSIFIED = -1


class _Instance(BaseModel):
    bbox_3d: Annotated[list[FiniteFloat], Field(min_length=7, max_length=9)]
    bbox_label_3d: int
    instance_token: str | None = None
    track_id: int | str | None = None
    score: float | None = None
    velocity: tuple[float | None, ...] = ()
    num_lidar_pts: int | None = None


class _Lidar(BaseModel):
    lidar2ego: _Matrix


class _Sample(BaseModel):
    timestamp: FiniteFloat
    ego2global: _Matrix
    lidar_points: _Lidar
    instances: list[_Instance] = []


class _About(BaseModel):
    categories: dict[str, int] = {}
    dataset: str = "nuscenes"


class _Infos(BaseModel):
    metainfo: _About
    data_list: list[_Sample]


def read(reading: Reading) -> Iterator[Row]:
    path = reading.path
    if path.suffix.lower() in (".pkl", ".pickle"):
        raise UnreadableInput(
            f"{path}: a pickle can run any code when it is opened, so it is not read. If you trust it, save it as "
            'JSON: mmengine.dump(mmengine.load("infos.pkl"), "infos.json").'
        )
    document = read_json(path)
    about = document.get("metainfo") if isinstance(document, dict) else None
    if isinstance(about, dict) and str(about.get("dataset", "nuscenes")).lower() not in _CENTRED_IN_LIDAR:
        raise UnreadableInput(
            f"{path}: these are infos of {quoted(about['dataset'])}, which states its boxes in another way than "
            "nuScenes. Load that data set's own files, or an observation table."
        )
    infos = shaped(_Infos, document, path, "nuScenes infos")
    own_names = {number: name.replace("_", " ") for name, number in infos.metainfo.categories.items()}
    name_of = Names(reading, {_UNCLASSIFIED: "object"} | own_names)
    for index, sample in enumerate(infos.data_list):
        place = f"{path}, data_list[{index}]"
        ego_from_lidar = rigid(sample.lidar_points.lidar2ego, f"{place}: lidar2ego")
        world_from_lidar = rigid(sample.ego2global, f"{place}: ego2global") @ ego_from_lidar
        for number, instance in enumerate(sample.instances, 1):
            box = instance.bbox_3d
            cells = box_cells(world_from_lidar @ pose(yawed(box[6]), box[:3]), box[3:6], has_front=True)
            known_velocity = instance.velocity and None not in instance.velocity
            cells |= {
                "label": name_of(instance.bbox_label_3d),
                "time": sample.timestamp,
                "id": instance.instance_token,
                "track_id": None if instance.track_id in (None, -1) else reading.counter(instance.track_id),
                "confidence": instance.score,
                "lidar_points": instance.num_lidar_pts,
                "stated_speed": math.hypot(*(part or 0 for part in instance.velocity)) if known_velocity else None,
            }
            yield Row(f"{place}, instance", number, cells)
    name_of.warn_of_unnamed()
