import pytest
from pytest import approx

from tests.scene.rows import box


@pytest.fixture(scope="module")
def yard(new_world):
    """Crates whose gaps to the door are 1, 3, 5 and 7 m, the first three in the dock; and a drum at 19 m."""
    world = new_world()
    crates = [box(f"c{n}", 2 * n, damaged=n in (1, 4), weight_kg=10 * n) for n in range(1, 5)]
    world.observe([box("door-1", 0, label="door"), box("d1", 20, label="drum"), *crates])
    spans = {"dock": (1, 6.6), "bay": (7.2, 30)}
    world.add_zones([{"name": name, "polygon": [[a, -2], [b, -2], [b, 2], [a, 2]]} for name, (a, b) in spans.items()])
    return world


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What percentage of the crates are damaged?", 50),
        ("What fraction of the crates in the dock are damaged?", approx(1 / 3)),
        ("What share of crates are in the dock and damaged?", 0.25),
        ("What percentage of pallets are damaged?", None),
        ("How many more crates than drums are there?", 3),
        ("Are there more crates in the dock than in the bay?", True),
        ("Are there more damaged crates in the dock than in the bay?", False),
        ("Are there more crates in the dock that are damaged than in the bay?", False),
        ("Is c1 closer to door-1 than d1?", True),
        ("Is any crate farther from door-1 than c1?", None),
        ("Is every crate closer to door-1 than to d1?", None),
        ("Are the crates closer to door-1 or d1?", None),
        ("Is c1 farther from a crate or a door?", None),
        ("Is c4 farther from door-1 than from d1?", False),
        ("How many crates are between 3 and 5 m from door-1?", 2),
        ("Which crates are damaged or heavier than 25 kg?", ["c1", "c3", "c4"]),
        ("Sum the weights of the crates in the dock", 60),
    ],
)
def test_figures_are_combined_and_compared(yard, question, expected):
    assert yard.ask(question).answer == expected
