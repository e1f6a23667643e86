"""ROS 2 bags of vision_msgs/Detection3DArray, in sqlite3 or MCAP, put in one fixed frame by the bag's own tf."""

import math
import sqlite3
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apsw
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.rosbag2 import ReaderError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from perception.errors import UnreadableInput
from perception.formats.boxes import Pose, box_cells
from perception.formats.names import Names
from perception.formats.reading import Reading, Row, scores_as_cells
from perception.formats.transform_tree import Transform, TransformTree
from perception.wording import listed, quoted

DETECTIONS = "vision_msgs/msg/Detection3DArray"
_TRANSFORMS = "tf2_msgs/msg/TFMessage"
_FIXED_FRAMES = ("map", "world", "odom")
_SIGMAS_FOR_95 = 2.8
"""The radius that holds 95% of a normal spread in three dimensions."""
# rosbags trusts a bag's lengths and types, so damage comes out as whatever Python then raises.
_DAMAGE = (
    AnyReaderError, ReaderError, OSError, apsw.Error, sqlite3.Error, struct.error, ValueError, LookupError, TypeError,
    AttributeError, OverflowError, MemoryError,
)  # fmt: skip
# Bags from before Iron do not carry their messages' definitions. These are the fields of vision_msgs 4, in Humble.
_VISION_MESSAGES = {
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "vision_msgs/ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "Detection3D": "std_msgs/Header header\nvision_msgs/ObjectHypothesisWithPose[] results\n"
    "vision_msgs/BoundingBox3D bbox\nstring id",
    "Detection3DArray": "std_msgs/Header header\nvision_msgs/Detection3D[] detections",
}


def message_types() -> Typestore:
    types = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in _VISION_MESSAGES.items():
        types.register(get_types_from_msg(fields, f"vision_msgs/msg/{name}"))
    return types


def read(reading: Reading) -> Iterator[Row]:
    path = reading.path
    try:
        with AnyReader([_bag(path)], default_typestore=message_types()) as bag:
            yield from _rows(bag, reading)
    except UnreadableInput:
        raise
    except _DAMAGE as error:
        raise UnreadableInput(
            f"{path}: cannot be read as a ROS 2 bag of Humble or later ({error}). "
            "Name the bag's folder; if its recording was cut short, run ros2 bag reindex or mcap recover."
        ) from None


def _bag(path: Path) -> Path:
    return path.parent if path.name == "metadata.yaml" else path


def _rows(bag: AnyReader, reading: Reading) -> Iterator[Row]:
    connections = _detections(bag, reading)
    tree, name_of = _transforms(bag, reading), Names(reading)
    target = reading.options.get("frame")
    joined: dict[str, set[str]] = {}
    unplaced = total = 0
    for number, (connection, received_ns, data) in enumerate(bag.messages(connections), 1):
        message: Any = bag.deserialize(data, connection.msgtype)
        place = f"{reading.path}, {connection.topic} message {number}"
        for index, detection in enumerate(message.detections, 1):
            frame = (detection.header.frame_id or message.header.frame_id).lstrip("/")
            time_ns = _stamp_ns(message.header) or _stamp_ns(detection.header) or received_ns
            if frame not in joined:
                joined[frame] = tree.frames_joined_to(frame)
                target = _target(frame, joined[frame], target, place)
            total += 1
            if (world_from_sensor := tree.between(target or frame, frame, time_ns)) is None:
                unplaced += 1
                continue
            cells = _cells(detection, world_from_sensor, name_of, f"{place}, detection {index}")
            counter = getattr(detection, "id", "")
            cells |= {"time_ns": time_ns, "track_id": reading.counter(counter) if counter not in ("", "-1") else None}
            yield Row(f"{place}, detection", index, cells)
    name_of.warn_of_unnamed()
    if unplaced:
        fault = f"{reading.path}: tf does not reach {quoted(target)} at the times of {unplaced} of {total} detections"
        if unplaced == total:
            raise UnreadableInput(f"{fault}. Check that both use one clock, or name another --frame.")
        reading.warn(f"{fault}, which are left out.")


def _detections(bag: AnyReader, reading: Reading) -> list[Connection]:
    found = [each for each in bag.connections if each.msgtype == DETECTIONS]
    topics, wanted = sorted({each.topic for each in found}), reading.options.get("topic")
    if not found:
        held = listed(sorted({each.msgtype for each in bag.connections})) or "nothing"
        raise UnreadableInput(f"{reading.path}: it has no {DETECTIONS}, only {held}. Record the detector's topic too.")
    chosen = [each for each in found if wanted is None or each.topic.strip("/") == wanted.strip("/")]
    if len({each.topic for each in chosen}) != 1:
        raise UnreadableInput(f"{reading.path}: it has detections on {listed(topics)}. Name one with --topic.")
    return chosen


def _transforms(bag: AnyReader, reading: Reading) -> TransformTree:
    tree = TransformTree()
    connections = [each for each in bag.connections if each.msgtype == _TRANSFORMS]
    for connection, _, data in bag.messages(connections) if connections else ():
        message: Any = bag.deserialize(data, connection.msgtype)
        for stated in message.transforms:
            child, shift, turn = (
                stated.child_frame_id.lstrip("/"),
                stated.transform.translation,
                stated.transform.rotation,
            )
            step = Transform(_stamp_ns(stated.header), stated.header.frame_id.lstrip("/"), _xyz(shift), _wxyz(turn))
            if not math.isfinite(sum(step.translation)) or not 0 < math.hypot(*step.quaternion) < math.inf:
                reading.warn(f"{reading.path}: some transforms of {quoted(child)} are not valid, and are left out.")
            elif connection.topic.endswith("tf_static"):
                tree.fixed[child] = step
            else:
                tree.timed.setdefault(child, []).append(step)
    for transforms in tree.timed.values():
        transforms.sort(key=lambda each: each.time_ns)
    return tree


def _target(frame: str, joined: set[str], wanted: str | None, place: str) -> str:
    """A frame such as base_link rides on the robot, so it is never taken for the world unasked."""
    choices = _FIXED_FRAMES if wanted is None else (wanted.lstrip("/"),)
    for choice in choices:
        if choice in joined:
            return choice
    raise UnreadableInput(
        f"{place}: it is in frame {quoted(frame)}, which tf does not join to {' or '.join(choices)}. Record /tf and "
        f"/tf_static too; or name with --frame one that stands still with z up, from {listed(sorted(joined))}."
    )


def _cells(detection: Any, world_from_sensor: Pose, name_of: Names, place: str) -> dict[str, Any]:
    best = max(detection.results, key=lambda each: each.hypothesis.score, default=None)
    centre, size = detection.bbox.center, _xyz(detection.bbox.size)
    # A detector that knows only where a thing is leaves the box empty, and fills in the hypothesis's pose.
    if best is not None and not any((*size, *_xyz(centre.position))):
        centre = best.pose.pose
    position, turn = _xyz(centre.position), _wxyz(centre.orientation)
    if not math.isfinite(sum((*position, *turn))):
        raise UnreadableInput(f"{place}: its pose is not a finite number. Filter such detections out of the bag.")
    sensor_from_box = Transform(0, "", position, turn if any(turn) else (1, 0, 0, 0)).pose
    cells = box_cells(world_from_sensor @ sensor_from_box, size) | {"label": "object"}
    if best is not None:
        kind = best.hypothesis.class_id.strip()
        cells["label"] = name_of(int(kind)) if kind.isdecimal() else kind or "object"
        cells |= scores_as_cells([best.hypothesis.score or None])[0]
        if (variance := max(best.pose.covariance[[0, 7, 14]])) > 0:
            cells["uncertainty"] = _SIGMAS_FOR_95 * math.sqrt(variance)
    return cells


def _stamp_ns(header: Any) -> int:
    return int(header.stamp.sec * 10**9 + header.stamp.nanosec)


def _xyz(point: Any) -> tuple[float, float, float]:
    return point.x, point.y, point.z


def _wxyz(turn: Any) -> tuple[float, float, float, float]:
    return turn.w, turn.x, turn.y, turn.z
