"""A description in words, as a layout."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from graph_service.errors import NotFound, as_bad_input
from graph_service.scene.loading import Loaded
from graph_service.scene.perceiving import Perceived
from graph_service.scene.scene import Scene
from perception.geometry import rotate
from perception.vision.narration import Anchor, narrated
from perception.vision.replies import Model


def narrate(scene: Scene, text: str, model: Model | None, load: Callable[[Path], Loaded]) -> Perceived:
    with as_bad_input():
        rows, unplaced = narrated(text, lambda name: _anchor(scene, name), model)
    with TemporaryDirectory() as folder:
        table = Path(folder, "description.json")
        table.write_bytes(
            orjson.dumps([{key: value for key, value in row.items() if value is not None} for row in rows])
        )
        loaded = load(table)
    return Perceived(
        loaded.observations,
        loaded.entities,
        labels=sorted({row["label"] for row in rows}),
        unplaced={label: unplaced.count(label) for label in unplaced},
        warnings=[f'The description gives no place for "{label}", so it was left out.' for label in unplaced],
    )


def _anchor(scene: Scene, name: str) -> Anchor | None:
    found = []
    with suppress(NotFound):
        found = [scene.entity(name)]
    with suppress(NotFound):
        found = found or list(islice(scene.entities(name), 2))
    if len(found) != 1 or found[0].status != "present":
        return None
    [entity] = found
    length, width, height = entity.size
    sides = [rotate(entity.rotation, side) for side in ((length, 0, 0), (0, width, 0), (0, 0, height))]
    along_x, along_y = (sum(abs(side[axis]) for side in sides) / 2 for axis in (0, 1))
    return Anchor(entity.position[0], entity.position[1], (along_x, along_y), entity.uncertainty or 0.0)
