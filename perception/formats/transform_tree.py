"""ROS's tf: a tree of frames, each placed in its parent once and for all, or from time to time."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from perception.formats.boxes import Pose, pose

_HELD_NS = 100_000_000
"""How far before the first transform, or after the last, it still holds."""
_LONGEST_GAP_NS = 10_000_000_000
"""As tf2's own buffer."""


class Transform(NamedTuple):
    time_ns: int
    parent: str
    translation: Sequence[float]
    quaternion: Sequence[float]
    """In the order w, x, y, z."""

    @property
    def pose(self) -> Pose:
        return pose(Rotation.from_quat(self.quaternion, scalar_first=True).as_matrix(), self.translation)


@dataclass
class TransformTree:
    fixed: dict[str, Transform] = field(default_factory=dict)
    timed: dict[str, list[Transform]] = field(default_factory=dict)
    """For a frame, in order of time."""

    def frames_joined_to(self, frame: str) -> set[str]:
        links = {(child, each.parent) for child, each in self.fixed.items()}
        links |= {(child, each.parent) for child, transforms in self.timed.items() for each in transforms}
        joined = {frame}
        while more := {end for link in links if joined & {*link} for end in link} - joined:
            joined |= more
        return joined

    def between(self, target: str, source: str, time_ns: int) -> Pose | None:
        """target_from_source, or None where a transform on the way is not known at that time."""
        above_target, above_source = self._ancestors(target, time_ns), self._ancestors(source, time_ns)
        shared = next((frame for frame in above_source if frame in above_target), None)
        return None if shared is None else np.linalg.inv(above_target[shared]) @ above_source[shared]

    def _ancestors(self, frame: str, time_ns: int) -> dict[str, Pose]:
        poses = {frame: np.eye(4)}
        while (step := self.fixed.get(frame) or self._at(frame, time_ns)) and step.parent not in poses:
            poses[step.parent] = step.pose @ poses[frame]
            frame = step.parent
        return poses

    def _at(self, frame: str, time_ns: int) -> Transform | None:
        transforms = self.timed.get(frame, [])
        index = bisect_left(transforms, time_ns, key=lambda each: each.time_ns)
        around = transforms[max(index - 1, 0) : index + 1]
        if len(around) == 2:
            before, after = around
            if before.parent == after.parent and after.time_ns - before.time_ns <= _LONGEST_GAP_NS:
                return _interpolated(before, after, time_ns)
        return next((each for each in around if abs(each.time_ns - time_ns) <= _HELD_NS), None)


def _interpolated(before: Transform, after: Transform, time_ns: int) -> Transform:
    share = (time_ns - before.time_ns) / (after.time_ns - before.time_ns)
    first, second = (Rotation.from_quat(each.quaternion, scalar_first=True) for each in (before, after))
    turn = first * Rotation.from_rotvec(share * (first.inv() * second).as_rotvec())
    shift = [start + share * (end - start) for start, end in zip(before.translation, after.translation, strict=True)]
    return Transform(time_ns, before.parent, shift, turn.as_quat(scalar_first=True).tolist())
