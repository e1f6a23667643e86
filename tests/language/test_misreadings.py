"""Words that are easy to read as a neighbouring question, and figures that are easy to round across a limit."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from graph_service.language.parsing.sentence import tidied
from graph_service.language.parsing.times import read_time
from tests.scene.rows import box


@pytest.fixture(scope="module")
def site(new_world):
    """The yard ends at x = 10. Pallet 1 is 0.5 m outside it, and far from all that is in it."""
    world = new_world()
    world.observe(
        [
            box("rack-1", 0, label="rack", size=(4, 1, 2)),
            box("pallet-1", 11, label="pallet"),
            box("pallet-2", 5.496, label="pallet"),
            box("long", 20, label="box", size=(1.2, 0.8, 0.3)),
            box("square", 30, label="box", size=(1, 1, 0.3)),
            box("l1", 50, label="overhead light"),
        ]
    )
    world.add_zones([{"name": "yard", "polygon": [[-3, -3], [10, -3], [10, 3], [-3, 3]]}])
    world.add_zones([{"name": "lane", "polygon": [[10, -3], [13, -3], [13, 3], [10, 3]]}])
    return world


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many pallets does the yard have?", 1),
        ("How many pallets does the warehouse have?", 2),
        ("How many boxes does the rack have?", None),
        ("Which pallets are in yard?", ["pallet-2"]),
        ("Which pallets are within 3 m of the yard?", None),
        ("How many pallets are more than 3 m from the yard?", None),
        ("How many pallets are going to the yard?", None),
        ("Which box is the widest?", "square"),
        ("Which box is the longest?", "long"),
        ("Is any box wider than 1 m?", False),
        ("How many boxes are more than 0.9 m wide?", 1),
        ("Is pallet 1 within 0,750 m of pallet 2?", False),
        ("Is pallet 1 within 10,000 mm of pallet 2?", True),
        ("overhead light count", 1),
        ("Is pallet 1 or pallet 2 in the yard?", True),
        ("Are pallet 1 and pallet 2 in the yard?", False),
        ("How many pallets are in the yard and the lane?", None),
        ("How many pallets are in the yard or the lane?", 2),
    ],
)
def test_the_answer_is_to_what_was_asked(site, question, expected):
    assert site.ask(question).answer == expected


def test_an_incident_of_one_party_is_not_one_of_both(warehouse):
    assert warehouse.ask("Were there any incidents with worker 1 and forklift 1?").answer is None
    assert warehouse.ask("Were there any incidents with worker 1 or forklift 1?").answer is True


def test_a_gap_just_under_a_round_figure_is_not_given_as_that_figure(site):
    far = site.ask("How far is pallet 2 from rack 1?")
    assert (far.text, far.evidence.measurements[0][:19]) == ("2.996 m", "pallet-2 is 2.996 m")
    assert "2.996 m from" in site.fact_sheet("pallet-2 and rack-1").text


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("at 09:00 UTC", ["04 09:00+0000"]),
        ("between 09:00 and 10:00 UTC", ["04 09:00+0000", "04 10:00+0000"]),
        ("last night at 2 am", ["04 02:00+0100"]),
        ("last night at 9:00", ["03 21:00+0100"]),
        ("last night between 23:00 and 01:30", ["03 23:00+0100", "04 01:30+0100"]),
        ("between 2:00 and 3:00 pm", ["04 14:00+0100", "04 15:00+0100"]),
        ("between 11:00 and 3 pm", ["04 11:00+0100", "04 15:00+0100"]),
        ("since 09:00 yesterday", ["03 09:00+0100", None]),
        ("since yesterday at 09:00", ["03 09:00+0100", None]),
        ("before midnight yesterday", ["03 00:00+0100", "04 00:00+0100"]),
    ],
)
def test_a_time_is_the_one_that_was_meant(words, expected):
    when = read_time(tidied(words), datetime(2026, 3, 4, 17, tzinfo=ZoneInfo("Europe/Berlin")))
    times = [when.at] if when.at else [when.during.start, when.during.end]
    assert ([time and f"{time:%d %H:%M%z}" for time in times], when.rest.strip()) == (expected, "")
