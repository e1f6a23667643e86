"""The language model's pass over a picture, and descriptions in words."""

import base64

import pytest
from PIL import Image
from pytest import approx

from graph_service.errors import BadInput
from tests.vision.scenes import CAMERA, Thing

PEOPLE = [Thing("person", 6, 2), Thing("person", 8, 0), Thing("person", 10, -2)]


def test_the_model_names_attributes_and_the_detector_counts(described_world, scripted_model, photo, painted):
    things = [{"label": "Workers", "count": 5, "attributes": ["hard hat", "x", "id"]}, {"label": "pallet"}, "junk"]
    scripted_model.script += [
        {"summary": "A dock.", "things": things},
        'Here you are: ```json\n{"1": {"hard_hat": "yes", "x": 99}, "2": {"hard_hat": false}, "9": {}}\n```',
    ]
    exif = Image.Exif()
    exif[0x010E] = "where I live"
    image = photo(*PEOPLE, name="a.jpg", exif=exif, quality=95)
    described_world.add_rules([{"name": "hats", "every": "person", "must": {"have": {"hard_hat": True}}}])
    seen = described_world.perceive(image, camera=CAMERA, detector=painted)
    assert (seen.entities, seen.descriptions) == (3, ["A dock."])
    assert 'saw "pallet", which the detector cannot find' in seen.warnings[0]
    assert 'counted 5 of "workers", and the detector 3' in seen.warnings[1]
    furthest_first = sorted(described_world.entities(), key=lambda each: -each.position[0])
    assert [each.attributes.get("hard_hat") for each in furthest_first] == [True, False, None]
    assert (len(described_world.check().violations), len(described_world.check().unknown)) == (1, 1)
    sent = scripted_model.requests[0]["messages"][0]["content"][1]["image_url"]["url"]
    assert b"where I live" not in base64.b64decode(sent.partition(",")[2])


def test_a_model_that_fails_leaves_the_detector_to_run_alone(described_world, scripted_model, photo, painted):
    scripted_model.script.append("What a nice picture!")
    seen = described_world.perceive(photo(*PEOPLE), camera=CAMERA)
    assert (seen.entities, "the detector ran alone" in seen.warnings[0]) == (3, True)
    described_world.perceive(photo(), camera=CAMERA, describe=False)
    assert len(scripted_model.requests) == 1


def test_a_description_is_measured_between_surfaces(world, table):
    world.load(table([{"id": "exit-1", "label": "exit", "x": 0, "y": 10, "length": 1, "width": 0.2, "height": 2}]))
    world.perceive_text(
        "A pallet called p1 is 10 ft south of the exit, measuring 1.2 x 1 x 0.15 m.\n"
        "There is a person named ann without a hard hat and with a vest about 2 m east of p1; a cone at (-3, 4.5)"
    )
    assert (world.distance("p1", "exit-1"), next(world.entities("cone")).position) == (approx(3.048), (-3, 4.5, 0))
    assert (world.distance("ann", "p1"), world.entity("ann").attributes) == (2, {"hard_hat": False, "vest": True})


@pytest.mark.parametrize(
    "text", ["The pallet is not at (1, 2)", "A pallet is near the door", "A box is 2 m west of it"]
)
def test_words_that_give_no_place_write_nothing(world, text):
    with pytest.raises(BadInput):
        world.perceive_text(f"A cone is at (0, 0). {text}")
    assert world.name not in [each.name for each in world.all(world.database)]


def test_a_model_may_reword_a_description_but_not_add_a_number(described_world, scripted_model):
    text = "We left a drum at x=4, y=-1, with a cone two metres to its north. A ladder is somewhere."
    drum = "A drum is at (4, -1)."
    scripted_model.script += [
        {"sentences": [drum, "A ladder is at (7, 2)"]},
        {"sentences": [drum, "A cone is 2 m north of the drum"], "unplaced": ["ladder"]},
    ]
    with pytest.raises(BadInput, match="used 7, which the description does not say"):
        described_world.perceive_text(text)
    assert described_world.perceive_text(text).unplaced == {"ladder": 1}
    assert next(described_world.entities("cone")).position == (4, 1, 0)
