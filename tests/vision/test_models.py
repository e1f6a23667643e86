"""DETR and SAM 2.1 with their real weights; Florence-2 and Depth Anything as tiny models of the same classes."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from pytest import approx
from starlette.testclient import TestClient

from benchmarks.perception import kitti_detected
from graph_service import world as world_module
from graph_service.api.app import create_app
from graph_service.cli import groundgraph
from graph_service.errors import BadInput
from perception.vision import detection
from perception.vision.masks import segment
from tests.vision.scenes import CAMERA, COLOURS, LENS, Thing, painted_boxes, pose, render


def test_detr_finds_kittis_cars_within_their_uncertainty(world, shared_data):
    rows, there = kitti_detected(world, 10)
    shares, held = zip(*rows, strict=True)
    assert (len(rows), all(held)) == (there, True)
    assert max(shares) < 0.12


@pytest.mark.parametrize("label", ["forklift", "pallet", "door", "sign"])
def test_detr_is_not_asked_for_what_it_was_never_taught(world, photo, label):
    with pytest.raises(BadInput, match=f'cannot find "{label}": it knows 80 fixed labels'):
        world.perceive(photo(), camera=CAMERA, labels=[label], detector="detr")


def test_sam_outlines_the_thing_and_not_its_box():
    image, _ = render([Thing("truck", 9, 3), Thing("person", 6, -2)])
    labels, boxes = zip(*painted_boxes(image), strict=True)
    for label, mask in zip(labels, segment(image, boxes), strict=True):
        true = (np.asarray(image) == COLOURS[label]).all(axis=-1)
        assert (mask & true).sum() / (mask | true).sum() > 0.9


def test_florence_finds_what_detr_lacks_and_a_forklift_is_not_also_a_truck(
    world, photo, painted, monkeypatch, tmp_path
):
    from tests.vision import tiny_models

    path = photo(Thing("truck", 9, 0, scale=(0.36, 0.5, 0.71)), Thing("person", 7, 3))
    box = dict(painted_boxes(image := Image.open(path)))["truck"]
    monkeypatch.setattr(detection, "FLORENCE", tiny_models.florence(tmp_path / "florence", image, "forklift", box))
    seen = world.perceive(path, camera=CAMERA, labels=["forklift", "truck", "person"])
    assert (world.counts(), len(seen.detectors)) == ({"forklift": 1, "person": 1}, 2)
    assert next(world.entities("forklift")).position[:2] == approx((9, 0), abs=0.6)


def test_a_metric_depth_model_gives_the_scale_and_a_relative_one_is_refused(world, photo, painted, tmp_path):
    from tests.vision import tiny_models

    image = photo(Thing("kiosk", 10.5, 0), pose=pose(height_m=1, pitch_deg=0))
    with pytest.raises(BadInput, match="does not give depth in metres"):
        world.perceive(image, camera=LENS, depth_model=tiny_models.depth_anything(tmp_path / "a", "relative"))
    assert world.perceive(image, camera=LENS).unplaced == {"kiosk": 1}
    world.perceive(image, camera=LENS, depth_model=tiny_models.depth_anything(tmp_path / "b", "metric"), masks=False)
    [kiosk] = world.entities()
    assert (kiosk.position, kiosk.attributes["lifted_by"]) == (approx((10.5, 0, 0), abs=0.5), "depth model")
    assert kiosk.uncertainty > 2


def test_the_command_prints_one_json_value_and_names_what_it_refused(world, photo, painted, tmp_path, monkeypatch):
    monkeypatch.setattr(world_module, "default_database", lambda: world.database)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "camera.yaml").write_text(json.dumps(CAMERA))
    files = [photo(Thing("person", 6, 0), Thing("chair", 6, 2)), "gone.jpg", "--camera", tmp_path / "camera.yaml"]
    done = CliRunner().invoke(
        groundgraph, ["perceive", *map(str, files), "--label=person,truck", "--world", world.name, "--json"]
    )
    assert (json.loads(done.stdout)["entities"], world.counts()) == (1, {"person": 1})
    assert "gone.jpg: cannot be read" in done.stderr


def test_an_upload_is_perceived_and_can_name_no_file_model_or_stream_of_ours(world, photo, painted):
    image = photo(Thing("person", 6, 0))
    query = """mutation ($files: [Upload!], $world: String!, $camera: JSON, $detector: String) {
        perceive(world: $world, files: $files, camera: $camera, detector: $detector) { entities refused { file } } }"""

    def send(**variables):
        request = {"query": query, "variables": {"files": [None, None], "world": world.name, **variables}}
        form = {"operations": json.dumps(request), "map": json.dumps({n: [f"variables.files.{n}"] for n in (0, 1)})}
        return client.post(
            "/graphql", data=form, files={"0": ("a.png", image.read_bytes()), "1": ("b.png", b"?")}
        ).json()

    with TestClient(create_app(world.database), base_url="http://127.0.0.1") as client:
        assert send(camera=json.dumps(CAMERA))["data"]["perceive"] == {"entities": 1, "refused": [{"file": "b.png"}]}
        assert "was not sent" in send(camera=CAMERA | {"depth": str(image)})["errors"][0]["message"]
        assert "must be one of" in send(camera=CAMERA, detector=painted)["errors"][0]["message"]
        assert "YAML text" in send(camera=str(image))["errors"][0]["message"]
