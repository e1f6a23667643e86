import os

import numpy as np
import pytest
from PIL import Image

from graph_service.sandbox.running import NoSandbox, available_isolation
from tests.scene.rows import box, point
from tests.vision import scenes

KIOSK, CHAIR = scenes.Thing("kiosk", 7, 1.5), scenes.Thing("chair", 6, -1.5)


@pytest.fixture(scope="session", autouse=True)
def _a_sandbox():
    try:
        available_isolation()
    except NoSandbox as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


@pytest.fixture(scope="module")
def stored_yard(new_world):
    world = new_world()
    world.observe([box("crate-1", 0), box("crate-2", 4), box("crate-3", 0, 7), point("p1", 2, 2, label="cone")])
    return world


@pytest.fixture
def yard(stored_yard, with_models):
    return with_models(stored_yard, standard_model="openai/coder")


@pytest.fixture
def script(scripted_model):
    """The planner's reply, then one for each cell."""

    def write(*cells):
        replies = [f"Next:\n```python\n{cell}\n```" if isinstance(cell, str) else cell for cell in cells]
        scripted_model.script += ["1. Measure it.\n2. Check it.", *replies]

    return write


@pytest.fixture
def scan(tmp_path):
    """Two RGB-D frames of a kiosk and a chair, as loose files."""
    folder = tmp_path / "scan"
    folder.mkdir()
    np.savetxt(folder / "intrinsics.txt", [[400, 0, 239.5], [0, 400, 159.5], [0, 0, 1]])
    for number, pose in enumerate((scenes.pose(), scenes.pose(x=0.4, y=0.3, yaw_deg=-3))):
        image, depth = scenes.render([KIOSK, CHAIR], pose)
        image.save(folder / f"frame-{number}.color.png")
        Image.fromarray(np.round(depth * 1000).astype(np.uint16)).save(folder / f"frame-{number}.depth.png")
        np.savetxt(folder / f"frame-{number}.pose.txt", pose)
    return sorted(folder.iterdir())
