"""ROS 2 bags, written by the library that reads them."""

import math
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from rosbags.rosbag2 import StoragePlugin, Writer

from perception.errors import UnreadableInput
from perception.formats.ros_bag import DETECTIONS, message_types
from tests.formats.files import centre, read

TYPES = message_types()
SECOND = 10**9


def make(kind, *values):
    return TYPES.types[kind.replace("/", "/msg/")](*values)


def header(seconds, frame):
    return make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(round(seconds * SECOND), SECOND)), frame)


def turn(yaw_deg):
    return make(
        "geometry_msgs/Quaternion", 0, 0, math.sin(math.radians(yaw_deg) / 2), math.cos(math.radians(yaw_deg) / 2)
    )


def transform(seconds, parent, child, shift, yaw_deg=0):
    step = make("geometry_msgs/Transform", make("geometry_msgs/Vector3", *shift), turn(yaw_deg))
    return make("tf2_msgs/TFMessage", [make("geometry_msgs/TransformStamped", header(seconds, parent), child, step)])


def detections(seconds):
    """A pallet 2 m ahead of the lidar."""
    pose = make("geometry_msgs/Pose", make("geometry_msgs/Point", 2, 0, -0.9), turn(0))
    spread = make("geometry_msgs/PoseWithCovariance", pose, np.eye(6).ravel() * 0.01)
    guesses = [
        make("vision_msgs/ObjectHypothesisWithPose", make("vision_msgs/ObjectHypothesis", *guess), spread)
        for guess in (("box", 0.25), ("pallet", 0.75))
    ]
    box = make("vision_msgs/BoundingBox3D", pose, make("geometry_msgs/Vector3", 1.2, 1, 0.2))
    one = make("vision_msgs/Detection3D", header(0, ""), guesses, box, "12")
    return make("vision_msgs/Detection3DArray", header(seconds, "lidar"), [one])


def bag(storage=StoragePlugin.SQLITE3, fixed_frame="map", topics=("/objects",)):
    """From second 10 to 12 the robot goes 4 m east, and turns from east to west."""
    messages = [
        ("/tf_static", transform(0, "base_link", "lidar", (0.5, 0, 1))),
        ("/tf", transform(10, fixed_frame, "base_link", (0, 0, 0), 10)),
        *((topic, detections(seconds)) for topic in topics for seconds in (5, 11)),
        ("/tf", transform(12, fixed_frame, "base_link", (4, 0, 0), 170)),
    ]
    with Writer("bag", version=9, storage_plugin=storage) as writer:
        kinds = {topic: message.__msgtype__ for topic, message in messages}
        connections = {topic: writer.add_connection(topic, kind, typestore=TYPES) for topic, kind in kinds.items()}
        for at, (topic, message) in enumerate(messages):
            writer.write(connections[topic], 20 * SECOND + at, TYPES.serialize_cdr(message, message.__msgtype__))
    return Path("bag")


@pytest.mark.parametrize("storage", StoragePlugin)
def test_detections_are_placed_by_tf_at_their_own_time(storage):
    folder = bag(storage)
    [seen], [warning] = read(folder)
    assert (seen.label, seen.confidence, seen.track_id, seen.time_us) == ("pallet", 0.75, "12", 11_000_000)
    assert (centre(seen), seen.uncertainty) == (approx((2, 2.5, 0.1)), approx(0.28))
    assert seen.rotation == approx((math.sqrt(0.5), 0, 0, math.sqrt(0.5)))
    assert 'tf does not reach "map" at the times of 1 of 2 detections' in warning
    assert read(next(path for path in folder.iterdir() if path.suffix != ".yaml"))[0] == [seen]


def test_a_bag_with_no_message_definitions_is_read_as_humbles():
    folder = bag()
    database = sqlite3.connect(next(folder.glob("*.db3")))
    database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    database.close()
    assert centre(read(folder)[0][0]) == approx((2, 2.5, 0.1))


def test_a_frame_that_rides_on_the_robot_is_never_taken_for_the_world():
    folder = bag(fixed_frame="site", topics=("/raw", "/tracked"))
    with pytest.raises(UnreadableInput, match=r'"/raw", "/tracked"\. Name one with --topic'):
        read(folder)
    with pytest.raises(
        UnreadableInput, match='--frame one that stands still with z up, from "base_link", "lidar", "site"'
    ):
        read(folder, topic="tracked")
    assert centre(read(folder, topic="tracked", frame="site")[0][0]) == approx((2, 2.5, 0.1))


@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_bag_that_was_cut_short_is_refused_by_name(storage):
    file = next(path for path in bag(storage).iterdir() if path.suffix != ".yaml")
    file.write_bytes(file.read_bytes()[:900])
    with pytest.raises(UnreadableInput, match=r"bag: cannot be read as a ROS 2 bag"):
        read("bag")


def test_a_bag_of_other_messages_says_what_it_needs():
    with pytest.raises(UnreadableInput, match=f"it has no {DETECTIONS}"):
        read(bag(topics=()))
