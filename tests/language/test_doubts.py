"""Questions that are easy to answer confidently and wrongly."""

import pytest

from tests.scene.rows import box, point


def test_a_plain_label_does_not_rule_out_a_narrower_one(world):
    world.observe([point("p1", 1, t=0), box("v1", 0, t=0, label="vehicle")])
    answer = world.ask("Is any worker within 2 m of the vehicle?")
    assert (answer.answer, answer.confidence < 0.8) == (True, True)
    for kind in ("women", "visitors", "forklifts"):
        assert world.ask(f"How many {kind} are there?").answer is None


def test_an_undecided_check_is_not_a_day_without_violations(world):
    world.add_rules([{"name": "hard-hats", "every": "person", "must": {"have": {"hard_hat": True}}}])
    world.observe([point("p1", 0, t=t) for t in range(6)])
    assert world.ask("Were there any violations today?").answer is None
    assert world.ask("Were there any violations before 22:13:23?").confidence < 0.8


def test_what_is_far_ahead_is_not_confidently_not_in_front(world):
    barrels = [box(f"barrel-{n}", x, t=0, label="barrel") for n, x in enumerate((2, 18, -18), 1)]
    world.observe([box("forklift-3", 0, t=0, label="forklift", facing_deg=0), *barrels])
    close, ahead, behind = (world.ask(f"Is barrel-{n} in front of forklift-3?") for n in (1, 2, 3))
    assert (close.answer, close.confidence, behind.answer, behind.confidence) == (True, 1, False, 1)
    assert ahead.confidence < 0.6


def test_a_point_may_be_nearer_at_its_usual_size(world):
    world.observe([box("exit-1", 0, t=0, label="exit", size=(0.1, 1, 2)), point("f1", 1.3, t=0, label="forklift")])
    for question in ("Is any forklift within 1 m of exit 1?", "Is exit 1 blocked?"):
        assert world.ask(question).confidence < 0.8
    assert world.ask("Is any forklift within 2 m of exit 1?").confidence == 1


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is there an extinguisher within 5 m of every workbench?", None),
        ("Was worker 4 ever outside the cage?", True),
        ("Was worker 4 never outside the cage?", None),
        ("Was worker 1 never in the cage?", True),
        ("Was worker 2 ever more than 2 m from forklift 1?", None),
        ("Did worker 2 ever wear a hard hat?", True),
        ("Did worker 2 never wear a hard hat?", False),
        ("Did worker 2 wear a hard hat today?", None),
        ("How many sprinklers are working?", None),
        ("How many fire extinguishers do we need?", None),
        ("How many people should be in the cage?", None),
        ("Is only worker 1 wearing a vest?", None),
        ("I need to know how many forklifts there are", 2),
        ("Can you tell me how many forklifts we have?", 2),
        ("How high is pallet 16 off the ground?", None),
        ("How high is extinguisher 1 mounted?", None),
        ("How high is extinguisher 1?", None),
        ("Are any rules being violated?", True),
        ("Is worker 1 closer to exit 1 or exit 2?", "exit-2"),
        ("Is forklift 1 closer to exit 1 than exit 2?", None),
        ("Who was the first to enter the cage?", None),
        ("Who left the dock?", None),
        ("What is the area of the dock?", None),
        ("Explain the exit violation", None),
        ("Was worker 2 in the dock before worker 3?", None),
        ("Are there more pallets than boxes in the dock?", None),
        ("How many pallets are not damaged or fragile?", None),
    ],
)
def test_the_answer_is_right_or_null(warehouse, question, expected):
    assert warehouse.ask(question).answer == expected


@pytest.mark.parametrize(
    ("question", "same"),
    [
        ("What rules are being violated?", "What rules are being broken right now?"),
        ("Who was outside the cage today?", "List the people"),
        ("Is aisle 1 safe?", "Is aisle 1 safe right now?"),
        ("How many pallets are 3 m or more from exit 1?", "How many pallets are at least 3 m from exit 1?"),
        ("How many pallets are within 9 ft 11 in of exit 1?", "How many pallets are within 119 inches of exit 1?"),
    ],
)
def test_two_wordings_agree(warehouse, question, same):
    assert warehouse.ask(question).answer == warehouse.ask(same).answer is not None
