from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from pytest import approx

from graph_service import BadInput, Models
from graph_service.api.access import OWNER, Caller
from graph_service.api.schema import schema
from graph_service.reasoning.consultation import Consultation
from graph_service.reasoning.page_advice import advice_on
from graph_service.reasoning.watch.events import last_event_number
from graph_service.reasoning.watch.measures import is_past_limit
from graph_service.reasoning.watch.observer import Observer
from perception.pages.elements import Element, Rectangle, Snapshot
from tests.reasoning.test_router import RIGHT, UNPARSED, WRONG
from tests.scripted_model import Say

OPEN = "Why might the crates be a hazard?"


def figures(world, model):
    return {each.measure: (each.samples, each.mean) for each in Models(world.database).figures(model)}


def test_failures_are_counted_by_kind_and_shown_to_those_who_may_see_every_world(yard, cast):
    for cast.says["own"] in (RIGHT, WRONG, "Two.", Say(status=400), {"text": "2"}):
        cast.says["referee"] = RIGHT
        yard.ask(UNPARSED, store=False, tier="fast")
    counted = figures(yard, cast.own)
    # A usable plan is sampled again, and an unusable reply is sent back twice.
    assert counted == {"errors": (11, approx(1 / 11)), "failed_plans": (10, 0.3), "unmeasured": (7, approx(3 / 7))}
    query = (
        f'{{ models {{ tiers {{ model }} figures(model: "{cast.own}") {{ measure samples }} canaries {{ state }} }} }}'
    )
    shown, refused = (
        schema.execute_sync(query, context_value={"database": yard.database, "caller": caller})
        for caller in (OWNER, Caller("reader", False, (yard.name,)))
    )
    assert shown.data["models"]["tiers"] == [{"model": cast.own}, {"model": cast.referee}]
    assert shown.data["models"]["figures"][0] == {"measure": "errors", "samples": 11}
    assert "every world" in refused.errors[0].message
    Models(yard.database).reset(cast.own)
    assert figures(yard, cast.own) == {}


def test_a_model_that_two_others_overrule_is_outvoted(stored_yard, with_models, cast):
    yard = with_models(stored_yard, fast_model=cast.own, standard_model=cast.referee, strong_model=cast.canary)
    cast.says = {"own": WRONG, "referee": RIGHT, "canary": RIGHT}
    assert yard.ask(UNPARSED, store=False).answer == 2
    assert [figures(yard, each)["outvoted"] for each in (cast.own, cast.referee)] == [(1, 1), (1, 0)]


@pytest.mark.parametrize(
    ("text", "deviation_m", "is_kept"),
    [
        ("They may block the way out, since crate-1 is 1 m from door-1 and is heavy.", 0, True),
        ("They may block the way out, since crate-2 is only 1 m from door-1.", 2, False),
        ("The gap between crate-1 and crate-2 is 10 ft, which is narrow for a truck.", 2.048, False),
        ("They are spread out, and crate-3 stands at (6.0, 4.0), far from the rest.", 5, False),
        ("They would block the way out if crate-3 had to be 1 m from door-1.", None, True),
    ],
)
def test_distances_and_positions_in_free_text_are_measured(yard, cast, text, deviation_m, is_kept):
    cast.says["own"] = {"text": text}
    assert (yard.ask(OPEN, store=False, tier="fast").answer == text) is is_kept
    assert figures(yard, cast.own).get("deviation_m", (0, None))[1] == approx(deviation_m)


def test_a_stated_click_position_is_compared_with_the_measured_one(yard, cast):
    button = Element("buy", "button", Rectangle(0, 0, 80, 40), None, None, True, [], {"text": "Buy"})
    cast.says["referee"] = {"element": "buy", "at": [70, 60]}
    consultation = Consultation(yard.database.settings, database=yard.database)
    assert advice_on(consultation, "the thing", Snapshot("", Rectangle(0, 0, 800, 600), {"buy": button}, []), [])
    assert figures(yard, cast.referee)["deviation_px"] == (1, 50)


def test_a_number_that_is_not_finite_does_not_spoil_the_mean(yard, cast):
    for value in ("nan", "inf", "1e308", "1e308"):
        Observer(yard.database).note(cast.own, "deviation_m", float(value))
    assert figures(yard, cast.own)["deviation_m"] == (4, 1e12)


def test_a_limit_is_announced_once_for_each_crossing_however_many_write(database, cast):
    before = last_event_number(database)

    def kinds_after(*values):
        observer = Observer(database)
        with observer.together():
            for value in values:
                observer.note(cast.own, "deviation_m", value)
        return [each.kind for each in Models(database).events(before) if each.detail["model"] == cast.own]

    assert kinds_after(*[3] * 19) == []
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(kinds_after, [3] * 8))
    assert kinds_after(*[0] * 10) == ["model.past_limit"]
    assert Models(database).figures(cast.own)[0].samples == 37
    assert kinds_after(*[0] * 90, *[3] * 100) == ["model.past_limit", "model.recovered", "model.past_limit"]
    for measure, value in (("errors", 20), ("deviation_m", -1), ("speed", 1)):
        with pytest.raises(BadInput):
            Models(database).set_limit(measure, value)


def test_a_model_at_half_its_limit_raises_no_alert_by_chance():
    chance = Random(0)
    faults = [float(chance.random() < 0.15) for _ in range(5000)]
    assert not any(is_past_limit("failed_plans", faults[:end][-100:], 0.3, was=False) for end in range(1, 5000))


def test_a_computed_answer_reads_and_writes_nothing_about_models(yard, monkeypatch):
    from graph_service.database import library

    asked, text_of = [], library.query_text
    monkeypatch.setattr(library, "query_text", lambda name, **more: asked.append(name) or text_of(name, **more))
    assert yard.ask("How far is crate-1 from crate-2?").answer == 1
    assert asked and not [name for name in asked if name.startswith("models/")]
