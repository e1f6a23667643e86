import pytest

from graph_service.errors import BadInput
from tests.scene.rows import box

HALF = "a\ud800"


def test_half_of_a_surrogate_pair_is_bad_input_and_changes_nothing(world):
    world.observe([box("a", 0)])
    for attempt in (
        lambda: world.near(HALF, 1),
        lambda: world.relabel("a", HALF),
        lambda: world.extend_vocabulary({HALF: {}}),
    ):
        with pytest.raises(BadInput, match="surrogate"):
            attempt()
    assert world.counts() == {"crate": 1}
