import pytest

from benchmarks.questions import load_warehouse
from tests.scene.rows import box


@pytest.fixture(scope="session")
def warehouse(new_world):
    return load_warehouse(new_world())


@pytest.fixture(scope="session")
def office_rows():
    """A 6 x 5 m room. The desk stands against the north wall and faces south, so its left is the west."""
    return [
        box("wall-n", 3, 5.05, label="wall", size=(6, 0.1, 2.5)),
        box("wall-s", 3, -0.05, label="wall", size=(6, 0.1, 2.5)),
        box("wall-w", -0.05, 2.5, label="wall", size=(0.1, 5, 2.5)),
        box("wall-e", 6.05, 2.5, label="wall", size=(0.1, 5, 2.5)),
        box("d1", 3, 0, label="door", size=(0.9, 0.05, 2)),
        box("w1", 6, 2.5, label="window", size=(0.05, 1.5, 1), z=1.5),
        box("desk1", 3, 4.6, label="desk", size=(1.6, 0.8, 0.75), facing_deg=-90),
        box("k1", 3, 4.5, label="keyboard", size=(0.4, 0.15, 0.03), z=0.765, facing_deg=-90),
        box("m1", 2.68, 4.5, label="mug", size=(0.08, 0.08, 0.1), z=0.8, color="red"),
        box("m2", 3.6, 4.5, label="mug", size=(0.08, 0.08, 0.1), z=0.8, color="#3050a0"),
        box("bk1", 3.75, 4.85, label="book", size=(0.2, 0.2, 0.04), z=0.77),
        box("l1", 3, 4.6, label="lamp", size=(0.3, 0.3, 0.2), z=2.2),
        box("bin1", 2.5, 4.6, label="trash can", size=(0.3, 0.3, 0.4)),
        box("bin2", 0.2, 0.2, label="trash can", size=(0.35, 0.35, 0.7)),
        box("c1", 3, 3.7, label="chair", size=(0.5, 0.5, 0.9), facing_deg=90, color="black"),
        box("c2", 5.5, 1.5, label="chair", size=(0.5, 0.5, 0.9), facing_deg=180, color="green"),
        box("c3", 5.5, 2.5, label="chair", size=(0.5, 0.5, 0.9), facing_deg=180, color="green"),
        box("c4", 5.5, 3.5, label="chair", size=(0.5, 0.5, 0.9), facing_deg=180, color="green"),
        box("cab1", 1, 2.5, label="cabinet", size=(0.5, 2, 2)),
        box("pl1", 0.3, 2.5, label="plant", size=(0.3, 0.3, 0.6)),
    ]


@pytest.fixture(scope="session")
def office(new_world, table, office_rows):
    """Shared, so tests only read it."""
    world = new_world()
    world.load(table(office_rows))
    return world
