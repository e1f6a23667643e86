"""Spark-DSG JSON, as Hydra writes it: objects become sightings, and rooms zones."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
from scipy.spatial.transform import Rotation

from perception.cells import Text
from perception.errors import UnreadableInput
from perception.formats.boxes import Pose, box_cells, pose
from perception.formats.names import Names
from perception.formats.parsing import shaped
from perception.formats.reading import Reading, Row
from perception.formats.room_outlines import Place, RoomParts, outline_rooms
from perception.json_file import read_json
from perception.observation import MAX_COORDINATE_M
from perception.placement import unit_quaternion
from perception.times import format_time

_Metres = Annotated[float, Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
_Point = tuple[_Metres, _Metres, _Metres]
_Unsigned = Annotated[int, Field(strict=True, ge=0, lt=2**64)]
_OBJECTS, _PLACES, _ROOMS = 2, 3, 4
_OLD_MESH_PLACES = 20
_INDEX_BITS = 56
_NO_LABEL = 2**32 - 1
_LONGEST_MAPPING_NS = 366 * 86_400 * 10**9


class _Turn(BaseModel):
    w: FiniteFloat = 1
    x: FiniteFloat = 0
    y: FiniteFloat = 0
    z: FiniteFloat = 0


class _Box(BaseModel):
    type: Literal["INVALID", "AABB", "OBB", "RAABB"]
    dimensions: tuple[float | None, ...] | None = None
    min: tuple[float | None, ...] | None = None
    max: tuple[float | None, ...] | None = None
    world_P_center: tuple[float | None, ...] = (0, 0, 0)
    world_R_center: _Turn = _Turn()


class _Attributes(BaseModel):
    position: _Point
    type: str = ""
    name: str = ""
    semantic_label: int = _NO_LABEL
    bounding_box: _Box = _Box(type="INVALID")
    last_update_time_ns: int = 0
    distance: _Metres | None = None
    boundary: list[_Point] | None = None


class _Node(BaseModel):
    id: _Unsigned
    layer: int
    partition: int = 0
    timestamp: int | None = None
    """Only the robot's own poses have one."""
    attributes: _Attributes

    @property
    def symbol(self) -> str:
        """As Spark-DSG prints an id: the letter in its first byte, then its count."""
        letter = chr(self.id >> _INDEX_BITS)
        return f"{letter}{self.id % (1 << _INDEX_BITS)}" if letter.isascii() and letter.isalpha() else str(self.id)


class _Edge(BaseModel):
    source: _Unsigned
    target: _Unsigned


class _Metadata(BaseModel):
    labelspaces: dict[str, list[tuple[int, str]]] = {}


class _Graph(BaseModel):
    nodes: list[_Node]
    edges: list[_Edge] = []
    metadata: _Metadata | None = None

    def names(self, layer: int) -> dict[int, str]:
        return dict(self.metadata.labelspaces.get(f"_l{layer}p0", ())) if self.metadata else {}


def read(reading: Reading) -> Iterator[Row]:
    path = reading.path
    graph = shaped(_Graph, read_json(path), path, "Spark-DSG")
    objects = {node.id: node for node in graph.nodes if _is_object(node)}
    name_of = Names(reading, {_NO_LABEL: "object"} | graph.names(_OBJECTS))
    times_us = _times(reading, list(objects.values()))
    for number, node in enumerate(graph.nodes, 1):
        if _is_object(node):
            cells: dict[str, Any] = box_cells(*_box(node, f"{path}, node {number}"))
            cells |= {"label": name_of(node.attributes.semantic_label), "time_us": times_us[node.id]}
            cells |= {"track_id": reading.counter(node.id), "node": node.symbol, "node_id": Text(node.id)}
            yield Row(f"{path}, node", number, cells)
    name_of.warn_of_unnamed()
    rooms = _rooms(graph, objects)
    for room in rooms:
        if not room.places:
            reading.warn(f"{path}: room {room.name} has no places, so its extent is not known and it is not a zone.")
    reading.setting().rooms += outline_rooms([room for room in rooms if room.places])


def _is_object(node: _Node) -> bool:
    return node.layer == _OBJECTS and node.timestamp is None and "Agent" not in node.attributes.type


def _box(node: _Node, place: str) -> tuple[Pose, list[float]]:
    box = node.attributes.bounding_box
    if box.type == "INVALID":
        return pose(np.eye(3), node.attributes.position), [0, 0, 0]
    stated = [box.world_P_center, *([box.dimensions] if box.dimensions else [box.min, box.max])]
    if (
        not all(part and len(part) == 3 for part in stated)
        or not (abs(np.array(stated, float)) < MAX_COORDINATE_M).all()
    ):
        raise UnreadableInput(f"{place}: its bounding_box needs dimensions, or min and max, of three numbers each.")
    origin, *extent = np.array(stated, dtype=float)
    turn = np.eye(3)
    if box.type != "AABB":
        try:
            quaternion = unit_quaternion(**box.world_R_center.model_dump())
        except UnreadableInput as error:
            raise UnreadableInput(f"{place}: {error}") from None
        turn = Rotation.from_quat(quaternion, scalar_first=True).as_matrix()
    if box.dimensions:
        return pose(turn, origin), extent[0].tolist()
    # The old form's corners are in the world for an AABB, and otherwise in the box's own frame.
    low, high = extent
    middle = (low + high) / 2
    return pose(turn, middle if box.type == "AABB" else origin + turn @ middle), (high - low).tolist()


def _times(reading: Reading, objects: list[_Node]) -> dict[int, int | None]:
    """A map is a layout, unless it is given a time: many files leave their objects' times at 0, or uninitialised."""
    if not reading.options.get("node_times") or not objects:
        return dict.fromkeys((node.id for node in objects), reading.start_us)
    times_ns = {node.id: node.attributes.last_update_time_ns for node in objects}
    first, last = min(times_ns.values()), max(times_ns.values())
    if first <= 0 or last - first > _LONGEST_MAPPING_NS or last >= 2**63:
        span = " to ".join(format_time(min(max(time, 0), 2**63) // 1000)[:10] for time in (first, last))
        raise UnreadableInput(
            f"{reading.path}: its objects' times, from {span}, are not all those of one mapping run. "
            "Leave out --node-times, and give the whole map's time with --start."
        )
    return {node_id: (reading.start_us or 0) + time // 1000 for node_id, time in times_ns.items()}


def _rooms(graph: _Graph, objects: dict[int, _Node]) -> list[RoomParts]:
    places = {node.id: node.attributes for node in graph.nodes if node.layer in (_PLACES, _OLD_MESH_PLACES)}
    joined: defaultdict[int, set[int]] = defaultdict(set)
    for edge in graph.edges:
        joined[edge.source].add(edge.target)
        joined[edge.target].add(edge.source)
    rooms, kinds, taken = [], graph.names(_ROOMS), set[int]()
    for node in graph.nodes:
        if node.layer != _ROOMS:
            continue
        own = sorted(joined[node.id] & places.keys())
        room = RoomParts(node.symbol, kinds.get(node.attributes.semantic_label, "room"), [], [], [])
        for place_id in own:
            place = places[place_id]
            room.places.append(Place(place.position, place.distance, place.boundary or []))
            room.paths.extend((place.position, places[other].position) for other in sorted(joined[place_id] & {*own}))
            for thing in sorted((joined[place_id] & objects.keys()) - taken):
                taken.add(thing)
                x, y, z = _box(objects[thing], objects[thing].symbol)[0][:3, 3].tolist()
                room.things.append((x, y, z))
                room.paths.append((place.position, (x, y, z)))
        rooms.append(room)
    return rooms
