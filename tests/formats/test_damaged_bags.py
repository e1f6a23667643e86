"""A seeded few of what `python -m benchmarks.fuzz` tries on ROS bags, and what it has found."""

from random import Random

import pytest

from benchmarks.fuzz.targets import bag_targets


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_damaged_bag_is_taken_or_refused():
    targets = bag_targets()
    for name, target in targets.items():
        chance, [sound] = Random(name), target.contents
        assert target.takes(sound), name
        assert sum(target.takes(target.mutated(sound, chance)) for _ in range(10)) < 10, name

    mcap, metadata = targets["rosbag-mcap"], targets["rosbag-metadata"]
    # The lengths of the first record and of its first string.
    assert not mcap.takes(mcap.contents[0][:9] + b"\xff" * 12 + mcap.contents[0][21:])
    assert not metadata.takes(b"rosbag2_bagfile_information: 3")
