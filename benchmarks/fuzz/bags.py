"""A small ROS 2 bag: a robot drives past a pallet."""

from pathlib import Path
from shutil import rmtree
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from perception.formats.ros_bag import message_types


def sample(storage: StoragePlugin) -> bytes:
    """Its one file of messages. The whole bag is left in a folder with the storage's name."""
    types, folder = message_types(), Path(storage.name)

    def make(kind: str, *values: object) -> Any:
        return types.types[kind.replace("/", "/msg/")](*values)

    def header(seconds: int, frame: str) -> Any:
        return make("std_msgs/Header", make("builtin_interfaces/Time", seconds, 5), frame)

    def transform(seconds: int, parent: str, child: str) -> Any:
        step = make("geometry_msgs/Transform", make("geometry_msgs/Vector3", seconds / 3, 0.1, 1.1), turn)
        stamped = make("geometry_msgs/TransformStamped", header(seconds, parent), child, step)
        return make("tf2_msgs/TFMessage", [stamped])

    turn = make("geometry_msgs/Quaternion", 0, 0, 0.6, 0.8)
    pose = make("geometry_msgs/Pose", make("geometry_msgs/Point", 2.1, 0.3, -0.9), turn)
    spread = make("geometry_msgs/PoseWithCovariance", pose, np.eye(6).ravel() * 0.01)
    guess = make("vision_msgs/ObjectHypothesisWithPose", make("vision_msgs/ObjectHypothesis", "pallet", 0.7), spread)
    box = make("vision_msgs/BoundingBox3D", pose, make("geometry_msgs/Vector3", 1.2, 1.1, 0.2))
    detection = make("vision_msgs/Detection3D", header(11, "lidar"), [guess], box, "12")
    topics = {
        "/tf_static": [transform(1, "base_link", "lidar")],
        "/tf": [transform(seconds, "map", "base_link") for seconds in (10, 12)],
        "/objects": [make("vision_msgs/Detection3DArray", header(11, "lidar"), [detection])],
    }
    rmtree(folder, ignore_errors=True)
    with Writer(folder, version=9, storage_plugin=storage) as writer:
        for topic, messages in topics.items():
            connection = writer.add_connection(topic, messages[0].__msgtype__, typestore=types)
            for at, message in enumerate(messages):
                writer.write(connection, 20 * 10**9 + at, types.serialize_cdr(message, message.__msgtype__))
    return next(path for path in folder.iterdir() if path.suffix != ".yaml").read_bytes()
