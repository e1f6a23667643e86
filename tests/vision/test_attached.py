"""Pictures attached to a question."""

import json
from dataclasses import replace

import pytest

from graph_service import Database, World
from tests.vision.scenes import CAMERA, Thing, render, write_video

THINGS = (Thing("person", 6, -1), Thing("person", 9, 3), Thing("chair", 6, 0.5))


@pytest.fixture
def camera(tmp_path):
    (tmp_path / "camera.yaml").write_text(json.dumps(CAMERA))
    return tmp_path / "camera.yaml"


def test_an_image_is_measured_in_a_scratch_world_and_the_answer_is_never_sure(world, painted, photo, camera):
    files = [photo(*THINGS), camera]
    answer = world.ask("How many people are within 2 m of the chair in this image?", attachments=files)
    assert (answer.answer, answer.tokens) == (1, 0)
    assert 0 < answer.confidence <= 0.6
    assert not world.exists()


def test_with_no_lens_it_counts_and_does_not_measure(world, painted, photo):
    files = [photo(*THINGS)]
    counted = world.ask("How many people are in the photo?", attachments=files)
    assert (counted.answer, counted.confidence < 0.8) == (2, True)
    measured = world.ask("How many people are within 2 m of the chair?", attachments=files)
    assert (measured.answer, "Attach a camera file" in measured.text) == (None, True)


@pytest.mark.parametrize("things", ["pallets", "giraffes"])
def test_a_label_that_the_detector_cannot_know_is_not_counted_as_0(world, settings, painted, photo, camera, things):
    with Database(replace(settings, detector=painted)) as database:
        question = f"How many {things} are in this image?"
        answer = World(world.name, database).ask(question, attachments=[photo(*THINGS), camera])
    assert (answer.answer, f'cannot find "{things[:-1]}"' in answer.text) == (None, True)


def test_a_table_gives_what_the_detector_cannot_find(world, painted, photo, camera, table):
    layout = table([{"id": "exit-1", "label": "exit", "x": 9, "y": 4, "length": 1, "width": 0.1, "height": 2}])
    files = [photo(*THINGS), camera, layout]
    assert world.ask("How many people are within 3 m of the exit?", attachments=files).answer == 1


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many people are in this video?", 2),
        ("Is anyone within 2 m of a chair?", True),
        ("Is nobody within 2 m of the chair?", False),
        ("How many people are there now?", 0),
    ],
)
def test_people_who_leave_a_video_were_in_it(world, painted, camera, tmp_path, question, expected):
    video = write_video(tmp_path / "a.mp4", [(0, render(THINGS)[0]), (3, render(THINGS[2:])[0])])
    assert world.ask(question, attachments=[video, camera]).answer == expected
