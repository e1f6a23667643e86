"""Clauses about the things asked about, which are not viewpoints, and states that only a label can tell."""

import pytest

from graph_service.language.answer import CONFIDENT
from tests.scene.rows import box

PERSON = (0.5, 0.5, 1.8)


@pytest.fixture(scope="module")
def shop(new_world):
    """Ann and Bob are in the dock, and only Ann faces f1. Cy and Di, who sits, are in the checkout."""
    world = new_world()
    world.observe(
        [
            box("ann", 0, 2, label="person", size=PERSON, facing_deg=-90),
            box("bob", 5, 5, label="person", size=PERSON, facing_deg=0),
            box("cy", 20, 3, label="person_standing", size=PERSON, facing_deg=0),
            box("di", 24, 3, label="person sitting", size=PERSON, facing_deg=90),
            box("f1", 0, label="forklift"),
            box("f2", 40, label="forklift_loaded"),
            box("p1", 5, 6, label="pallet"),
            box("p2", 14, 6, label="pallet"),
        ]
    )
    world.add_zones(
        [
            {"name": name, "polygon": [[x, -2], [x + 10, -2], [x + 10, 9], [x, 9]]}
            for name, x in (("dock", -2), ("checkout", 18), ("yard", 100))
        ]
    )
    return world


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many people are standing in the dock?", 2),
        ("How many people are standing in the checkout?", 1),
        ("How many people are working in the dock?", 2),
        ("Is anyone standing in the yard?", False),
        ("Is di standing in the checkout?", False),
        ("Who is standing near p1?", ["bob"]),
        ("How many pallets stand in the dock?", 1),
        ("pallets standing in the dock", ["p1"]),
        ("How many people in the dock are facing f1?", 1),
        ("Is cy standing?", True),
        ("Is everyone standing?", False),
        ("Is f2 loaded?", True),
        ("Standing at p1 and facing p2, how many pallets are to the left of f1?", 2),
    ],
)
def test_a_clause_about_the_things_is_part_of_the_question(shop, question, expected):
    assert shop.ask(question).answer == expected


@pytest.mark.parametrize(
    "question",
    [
        "Standing at p1, how many people are there?",
        "How many people are there when standing in the dock?",
        "How many people are looking at p1?",
        "Is anyone using f1?",
        "How many people are standing?",
        "Is ann standing?",
        "How many people are working?",
        "How many forklifts are loaded?",
        "Is f1 empty?",
        "How many people are with bob?",
        "How many people are away?",
        "How many forklifts are on?",
        "Is anyone in the way?",
        "How many people are in each zone?",
        "How many pallets are for the dock?",
        "How many people are in the dock besides bob?",
        "Is there another forklift in the dock?",
    ],
)
def test_what_is_not_recorded_or_not_used_is_not_answered_confidently(shop, question):
    answer = shop.ask(question)
    assert answer.confidence < CONFIDENT
    assert answer.evidence.reason or answer.evidence.notes
