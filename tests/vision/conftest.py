import json
from dataclasses import replace
from itertools import count

import pytest

from graph_service import Database, World
from perception.vision import detection
from tests.vision import scenes


@pytest.fixture(scope="session")
def painted_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("painted")
    labels = dict(enumerate(scenes.COLOURS))
    backbone = {"model_type": "resnet"}
    (folder / "config.json").write_text(
        json.dumps({"model_type": "detr", "id2label": labels, "backbone_config": backbone})
    )
    return str(folder)


@pytest.fixture
def painted(monkeypatch, painted_model):
    """Finds the drawn scenes' colours in place of DETR, which takes seconds a picture. test_models.py runs DETR."""

    def find(name, images, least_score):
        return ([detection.Detection(label, box, 0.99) for label, box in scenes.painted_boxes(each)] for each in images)

    monkeypatch.setattr(detection, "_ask_fixed", find)
    monkeypatch.setitem(detection.NAMED_DETECTORS, "auto", painted_model)
    return painted_model


@pytest.fixture
def photo(tmp_path):
    numbers = count()

    def write(*things, name=None, pose=None, **options):
        path = tmp_path / (name or f"photo-{next(numbers)}.png")
        scenes.render(things, pose)[0].save(path, **options)
        return path

    return write


@pytest.fixture
def described_world(world, settings, scripted_model):
    with Database(replace(settings, standard_model="openai/eyes")) as database:
        yield World(world.name, database)
