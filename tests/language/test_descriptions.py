"""Finding "that one"."""

import math

import pytest

from graph_service.language.answer import Speaker
from tests.scene.rows import T0, box


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("the chair closest to the door", "c2"),
        ("the second closest chair to the door", "c3"),
        ("the trash can farthest from the desk", "bin2"),
        ("the bin under the desk", "bin1"),
        ("the trashcan in the corner", "bin2"),
        ("the taller of the two trash cans", "bin2"),
        ("the trash can that is not under the desk", "bin2"),
        ("the chair in front of the desk", "c1"),
        ("the chair between the desk and the door", "c1"),
        ("the black chair", "c1"),
        ("the blue mug", "m2"),
        ("the mug to the left of the keyboard", "m1"),
        ("the mug with a book next to it", "m2"),
        ("the chair by itself", "c1"),
        ("Facing the window, it's the middle chair.", "c3"),
        ("Facing the window, the green chair on the right", "c2"),
        ("standing at the door looking at the desk, the mug on the right", "m2"),
        ("Facing the mugs, the one on the left", "m1"),
        ("the left, sorry, the right mug", "m2"),
        ("the mug closest to the keybaord", "m1"),
        ("the graspable thing next to the book", "m2"),
    ],
)
def test_a_description_finds_its_thing(office, description, expected):
    assert office.ask(description).answer == expected


def test_left_and_right_follow_the_speaker(office):
    assert office.ask("the mug on the left", speaker=Speaker(3, 3, 90)).answer == "m1"
    assert office.ask("the mug on the left", speaker=Speaker(3, 6, -90)).answer == "m2"
    assert office.ask("Which chair is closest to me?", speaker=Speaker(5, 4)).answer == "c4"
    assert office.ask("Is the window to my left or right?", speaker=Speaker(3, 2, 90)).answer == "right"
    assert office.ask("Which chair is closest to me?").answer is None


def test_gaze_picks_among_things_that_fit_equally(office):
    towards_c4 = math.degrees(math.atan2(1, 1.5))
    assert office.resolve("that green chair", speaker=Speaker(4, 2.5, 0, gaze_deg=towards_c4)).answer == "c4"


def test_an_unclear_description_draws_the_most_telling_question_and_takes_the_reply(office):
    unclear = office.resolve("the mug")
    assert [(each.id, each.probability) for each in unclear.evidence.candidates] == [("m1", 0.5), ("m2", 0.5)]
    assert unclear.confidence <= 0.5
    question = unclear.evidence.clarification
    assert (question.question, question.expected_bits) == ("Do you mean the red one or the blue one?", 1)
    for reply in ("blue", "m2", "the one next to the book"):
        settled = office.resolve("the mug", replies=[reply])
        assert (settled.answer, settled.confidence > 0.8) == ("m2", True)
    assert office.resolve("the mug", replies=["flibbertigibbet"]).answer is None


def test_a_reply_settles_an_ambiguous_anchor(office):
    question = "How far is the mug from the keyboard?"
    assert office.ask(question).confidence <= 0.5
    assert office.ask(question, replies=["red"]).answer == pytest.approx(3 - 0.2 - 2.68 - 0.04)


@pytest.mark.parametrize(
    "description",
    [
        "the piano",
        "the unicorn next to the desk",
        "the desk next to the piano",
        "the keyboard under the window",
        "the purple cabinet",
        "tell me a joke about the desk",
        "the capital of France",
        "sing",
    ],
)
def test_what_is_not_there_gets_no_confident_answer(office, description):
    assert office.ask(description).confidence <= 0.7


def test_support_is_told_from_being_above_and_overhang_is_measured(office):
    on = office.ask("What is on the desk?")
    assert on.answer == ["bk1", "k1", "m1", "m2"]
    assert "bk1 is 0.00 m from desk1, and 25% of it overhangs" in on.evidence.measurements
    assert office.ask("Is the lamp above the desk?").answer is True
    assert office.ask("Is the lamp on the desk?").answer is False


def test_sight_is_blocked_by_what_stands_between(office):
    assert office.ask("Can I see the plant?", speaker=Speaker(3, 2.5)).answer is False
    assert office.ask("Can I see the plant?", speaker=Speaker(0.3, 4.5)).answer is True
    assert office.ask("Which chair is facing the desk?").answer in ("c1", "c4")


def test_a_free_place_is_one_that_the_place_action_takes(world, table, office_rows):
    world.load(table(office_rows))
    world.pick("m2", by="me")
    pose = world.ask("put the mug to the left of the keyboard").answer
    world.place("m2", **pose)
    assert pose["x"] < 2.8
    assert world.distance("m2", "desk1") == pytest.approx(0, abs=1e-3)
    assert min(world.distance("m2", other) for other in ("m1", "k1", "bk1")) >= 0.02
    assert world.ask("put the cabinet on the keyboard").answer is None


def test_it_remembers_what_was_used_last_and_where_things_were(world):
    world.observe([box("m1", 0, t=0, label="mug"), box("m2", 5, t=0, label="mug")])
    world.move("m2", 7, 0, by="ana", time=T0 + 3600)
    world.move("m1", 2, 0, by="bo", time=T0 + 7200)
    assert world.ask("the mug I used last", asker="ana").answer == "m2"
    assert "x 5.00" in world.ask("Where was m2 90 minutes ago?").answer
    assert world.ask("Which mugs moved in the last 30 minutes?").answer == ["m1"]
