"""The fields that a viewer reads."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_service.views import window
from graph_service.views.window import Window, bounds_of, boxes_in

RACK = {"id": "rack", "label": "rack", "x": 20, "y": -7, "length": 40, "width": 1, "height": 2}


@pytest.fixture(scope="module")
def grid(new_world, table):
    world = new_world()
    world.load(
        table([RACK, *({"id": f"{x},{y}", "label": "post", "x": x, "y": y} for x in range(9) for y in range(9))])
    )
    return world


@settings(max_examples=25)
@given(*[st.integers(-12, 12).map(lambda whole: whole + 0.25)] * 2, st.integers(1, 9), st.integers(1, 9))
def test_a_window_holds_what_reaches_into_it(grid, west, south, across, up):
    east, north = west + across, south + up
    posts = {f"{x},{y}" for x in range(9) for y in range(9) if west < x < east and south < y < north}
    rack = {"rack"} if east > 0 and south < -6.5 and north > -7.5 else set()
    assert {row[0] for row in boxes_in(grid.scene, Window(west, south, east, north))} == posts | rack


def test_too_many_things_give_a_summary_and_never_some_of_them(grid, service):
    query = "query ($name: String!) { world(name: $name) { view(first: 81) { boxes crowding { side tiles } } } }"
    view = service.post("/graphql", json={"query": query, "variables": {"name": grid.name}}).json()["data"]["world"]
    assert view["view"]["boxes"] is None
    assert len(boxes_in(grid.scene, Window(), 82)) == 82
    assert {west < 9 or south < -5 for west, south, _ in view["view"]["crowding"]["tiles"]} == {True}


def test_the_bounds_of_a_large_world_come_from_the_ends_of_its_rows(grid, monkeypatch):
    monkeypatch.setattr(window, "MOST_BOXES", 1)
    assert bounds_of(grid.scene) == ((0, -7.5, 0), (40, 8, 2))


def test_a_window_that_is_inside_out_or_a_world_that_is_unknown_is_an_error(graphql, world):
    assert graphql("{ world(name: WORLD) { view { boxes } } }")["errors"][0]["extensions"] == {"code": "NotFound"}
    world.observe([RACK])
    reply = graphql("{ world(name: WORLD) { view(within: {west: 1, south: 0, east: 0, north: 1}) { boxes } } }")
    assert "west below east" in reply["errors"][0]["message"]


def test_a_rule_as_text_is_the_same_rule(graphql, world):
    world.add_rules([{"name": "no: 1", "every": "person", "must": {"have": {"shift": "no", "badge": "007"}}}])
    [rule] = graphql("{ world(name: WORLD) { rules { text } } }")["data"]["world"]["rules"]
    again = graphql("mutation ($text: JSON!) { addRules(world: WORLD, rules: $text) { version } }", text=rule["text"])
    assert again["data"]["addRules"] == [{"version": 1}]
