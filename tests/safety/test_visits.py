import json
import random

import pytest
from pytest import approx

from graph_service import BadInput, NotFound
from graph_service.api.access import context_of
from graph_service.api.schema import schema

START = 1_700_000_000
ZONES = [
    {"name": "cage", "polygon": [[0, 0], [4, 0], [4, 4], [0, 4]], "z": [0, 2]},
    {"name": "gate", "line": [[10, 0], [10, 2], [10, 4]]},
]


def track(name, xs, *, label="person", y=2, start=0, step=0.5, **more):
    return [
        {"id": name, "label": label, "x": x, "y": y, "time": START + start + index * step, **more}
        for index, x in enumerate(xs)
    ]


def since_start(time):
    return time and time.timestamp() - START


@pytest.fixture(scope="module")
def site(new_world, table):
    world, chance = new_world(), random.Random(1)
    world.add_zones(ZONES)
    world.load(table([{"id": "shelf", "label": "shelf", "x": 1, "y": 1}]))
    world.load(
        table(
            track("through", [-1, 1, 2, 3, 5, 9, 11, 12, 8, 3, -20])
            + track("jitter", [-1, *(chance.uniform(-0.03, 0.03) for _ in range(100)), -1], step=0.1)
            + track("hover", [9, *(10 + chance.uniform(-0.03, 0.03) for _ in range(100)), 11], step=0.1)
            + track("lost", [1, 2, 3])
            + track("lost", [11, 12], start=10)
            + track("around", [9, 11], y=5)
            + track("above", [1, 2], label="drone", z=5)
            + track("stays", [2] * 5, label="forklift", start=18)
            + track("crate", [-5, 2, 7], label="crate", step=6)
        )
    )
    return world


def visits_of(site, entity, *period):
    found = site.visits("cage", *period, entity=entity)
    return [(since_start(each.entered), since_start(each.left), each.seconds, each.ending) for each in found]


def test_each_passage_is_a_visit(site):
    assert visits_of(site, "through") == [(0.5, 2, 1.5, "left"), (4.5, 5, 0.5, "left")]


def test_jitter_at_the_boundary_is_one_visit(site):
    assert [ending for *_, ending in visits_of(site, "jitter")] == ["left"]


def test_lost_is_not_left(site):
    assert visits_of(site, "lost") == [(0, None, 1, "lost")]
    assert visits_of(site, "stays") == [(18, None, 2, "inside")]


def test_still_things_visit_too(site):
    assert visits_of(site, "crate") == [(6, 12, 6, "left")]
    assert visits_of(site, "shelf") == [(None, None, None, "inside")]


def test_a_later_layout_moves_things_though_the_clock_stands_still(world, table):
    world.add_zones(ZONES)
    world.load(table([{"id": "shelf", "label": "shelf", "x": 1, "y": 1}]))
    assert visits_of(world, "shelf") == [(None, None, None, "inside")]
    world.load(table(track("ann", [1, 2])))
    world.load(table([{"id": "shelf", "label": "shelf", "x": 9, "y": 1}]), since=START + 60)
    assert visits_of(world, "shelf") == [(None, 60, None, "left")]
    assert visits_of(world, "ann") == [(0, None, 0.5, "inside")]


def test_a_period_cuts_the_visits_that_overlap_it(site):
    assert visits_of(site, "through", START + 1, START + 4) == [(None, 2, 1, "left")]
    assert visits_of(site, "crate", START + 7, START + 9) == [(None, None, 2, "inside")]
    assert visits_of(site, "through", START + 6) == []


def test_height_and_label_select(site):
    assert {each.id for each in site.visits("cage")} == {"through", "jitter", "lost", "stays", "crate", "shelf"}
    assert [each.id for each in site.visits("cage", label="vehicle")] == ["stays"]


def test_pages_may_end_anywhere(site, monkeypatch):
    whole = site.visits("cage"), site.crossings("gate")
    monkeypatch.setattr("graph_service.safety.zone_fixes._FRAMES_PER_PAGE", 1)
    assert (site.visits("cage"), site.crossings("gate")) == whole


def test_crossings_have_a_time_and_a_direction(site):
    found = [(since_start(each.time), each.direction) for each in site.crossings("gate", entity="through")]
    assert found == [(approx(2.75), "left_to_right"), (approx(3.75), "right_to_left")]


def test_hovering_on_a_line_crosses_it_once_and_an_unseen_way_round_it_never(site):
    assert sorted(each.id for each in site.crossings("gate")) == ["hover", "through", "through"]


def test_a_wrong_name_is_not_an_empty_list(site):
    with pytest.raises(NotFound, match='Did you mean "cage"'):
        site.visits("cages")
    with pytest.raises(NotFound, match="Unknown label"):
        site.visits("cage", label="persn")
    with pytest.raises(BadInput, match="is a line"):
        site.visits("gate")


def test_the_commands_and_graphql_agree(site, groundgraph):
    query = """query ($name: String!) { world(name: $name) {
      visits(zone: "cage", entity: "crate") { id label zone entered left seconds ending }
      crossings(line: "gate") { id label line time direction } } }"""
    answer = schema.execute_sync(query, {"name": site.name}, context_of(site.database))
    options = ("--world", site.name, "--json")
    assert answer.data["world"] == {
        "visits": json.loads(groundgraph("visits", "cage", "--entity", "crate", *options).stdout),
        "crossings": json.loads(groundgraph("crossings", "gate", *options).stdout),
    }
