import math
import re

import pytest
from pytest import approx

from graph_service import BadInput, NotFound, World
from graph_service.database import library
from graph_service.resources import CYPHER
from tests.scene.oracle import awkward_boxes, neighbours
from tests.scene.rows import T0, box, point


def assert_same(found, expected):
    assert [row[0] for row in found] == [other for _, other in expected]
    assert [row[2] for row in found] == approx([metres for metres, _ in expected], abs=1e-6)


@pytest.mark.parametrize(("seed", "origin"), [(1, (0, 0)), (2, (-1023.5, -64)), (3, (691_000.25, 5_334_000.75))])
@pytest.mark.parametrize("stored_as", ["entities", "states", "frames"])
def test_near_nearest_and_distance_equal_brute_force(has_plugin, world, cypher, seed, origin, stored_as):
    rows = awkward_boxes([seed, len(stored_as)], origin)
    label = "robot" if stored_as == "frames" else "crate"
    world.observe([row | {"time": T0, "label": label} for row in rows])
    at = None if stored_as == "entities" else T0 + 0.5
    if at:
        world.observe([row | {"time": T0 + 5, "label": label, "x": row["x"] + 1} for row in rows[::2]])
    then = world.at(at)
    for anchor, expected in neighbours(rows).items():
        for radius in (0, 1.5, 500):
            assert_same(then.near(anchor, radius), [each for each in expected if each[0] <= radius])
        assert_same(then.nearest(anchor, 7), expected[:7])
        assert then.distance(anchor, expected[9][1]) == approx(expected[9][0], abs=1e-6)
        if not has_plugin:
            continue
        called = cypher("CALL ground.near($world, $id, 4, $at)", id=anchor, at=at)
        assert_same(called, [each for each in expected if each[0] <= 4])
        assert_same(cypher("CALL ground.nearest($world, $id, 99, $at)", id=anchor, at=at), expected)
        [(metres,)] = cypher("CALL ground.distance($world, $a, $b, $at)", a=anchor, b=expected[-1][1], at=at)
        assert metres == approx(expected[-1][0], abs=1e-6)


def test_a_long_rack_is_near_when_only_its_end_is(world):
    world.observe([box("rack", 0, size=(100, 1, 4)), point("ann", 50.5)])
    assert world.near("ann", 1) == [("rack", "crate", approx(0.5))]


def test_exactly_the_radius_is_within_it_and_equal_distances_sort_by_id(world):
    world.observe([point("mid", 0.1), point("b", 0.4), point("a", -0.2), point("c", 0.4001)])
    assert [each.id for each in world.near("mid", 0.3)] == ["a", "b"]


def test_the_nearest_is_found_however_far_away(world):
    world.observe([point("here", -2e7, -2e7), point("there", 2e7, 1e7)])
    assert world.nearest("here") == [("there", "person", approx(5e7))]
    assert len(world.near("here", math.inf)) == 1


def test_worlds_do_not_see_each_other(world, new_world):
    world.observe([box("a", 0)])
    new_world().observe([box("a", 0), box("b", 1)])
    assert world.near("a", 10) == []


def test_a_label_includes_its_synonyms_children_and_plural(world):
    labels = ["Worker", "pedestrian", "electric forklift", "skid", "stack of pallets"]
    world.observe([point(f"e{x}", x, label=label) for x, label in enumerate(labels)])
    counts = {label: world.count(label) for label in ("people", "worker", "vehicle", "Pallets", "dog")}
    assert counts == {"people": 2, "worker": 1, "vehicle": 1, "Pallets": 1, "dog": 0}
    assert [each.id for each in world.near("e3", 9, label="person")] == ["e1", "e0"]
    assert list(world.counts().items()) == [(label, 1) for label in sorted(labels)]


def test_a_world_can_be_taught_labels_after_it_has_seen_them(world):
    world.observe([point("t1", 0, label="Hubtex")])
    world.extend_vocabulary({"hubtex": {"parent": "forklift", "synonyms": ["sideloader"]}})
    assert (world.count("vehicle"), world.count("sideloader")) == (1, 1)
    with pytest.raises(BadInput, match="its own ancestor"):
        world.extend_vocabulary({"vehicle": {"parent": "hubtex"}})


def test_the_nearest_name_is_offered_first_where_pairs_of_letters_repeat(world):
    world.observe([box(f"bay-35-{number}", number) for number in (59, 159, 259, 359)])
    with pytest.raises(NotFound, match='Did you mean "bay-35-359"'):
        world.entity("bay-35-359x")


def test_unknown_names_are_errors_with_near_matches(world, database):
    world.observe([box("pallet-12", 0, label="pallet"), box("exit-1", 5)])
    for read, hint in [
        (lambda: world.near("palet-12", 1), "pallet-12"),
        (lambda: world.nearest("Exit-1"), "exit-1"),
        (lambda: world.distance("exit-1", "pallet-13"), "pallet-12"),
        (lambda: world.entity("exit1"), "exit-1"),
        (lambda: world.trajectory("exit1"), "exit-1"),
        (lambda: world.count("palet"), "pallet"),
        (lambda: world.at(T0).count("palet"), "pallet"),
        (lambda: list(world.entities("palet")), "pallet"),
        (lambda: World(world.name + "x", database).count(), world.name),
        (lambda: World(world.name + "x", database).forget("exit-1"), world.name),
    ]:
        with pytest.raises(NotFound, match=f'Did you mean .*"{hint}"'):
            read()
    assert world.name + "x" not in [each.name for each in World.all(database)]


@pytest.mark.embedded
def test_a_called_procedure_refuses_an_unknown_id_and_a_time_with_no_offset(world, cypher):
    world.observe([box("exit-1", 0)])
    with pytest.raises(BadInput, match='Did you mean "exit-1"'):
        cypher("CALL ground.near($world, 'exit1', 3)")
    with pytest.raises(BadInput, match="with an offset"):
        cypher("CALL ground.count($world, '2026-01-01T10:00')")


@pytest.mark.parametrize("radius", [-1, math.nan])
def test_a_radius_that_is_no_length_is_refused(world, radius):
    world.observe([box("a", 0), box("b", 0)])
    with pytest.raises(BadInput, match="radius must be 0 or more"):
        world.near("a", radius)


@pytest.mark.parametrize("at", [None, float(T0)])
@pytest.mark.parametrize("name", ["near", "nearest", "distance", "count"])
def test_procedures_seek_indexes_and_never_scan(database, name, at):
    def operators(plan):
        return [plan["operatorType"], *(each for child in plan.get("children", []) for each in operators(child))]

    stated = {"world": "w", "id": "a", "a": "a", "b": "b", "radius": 1.0, "k": 1, "at": at}
    arguments = {each.name: stated.get(each.name) for each in library.procedures()[name].parameters}
    text = library.query_text(f"procedures/{name}", past=at is not None)
    used = operators(database._driver.execute_query(f"EXPLAIN {text}", arguments).summary.plan)
    assert any("IndexSeek" in each for each in used)
    assert [each for each in used if "Scan" in each] == []


def test_every_index_hint_demands_a_seek():
    """A bare USING INDEX also allows a scan over all worlds, which the planner picks for some sizes of store."""
    assert [path.name for path in CYPHER.rglob("*.cypher") if re.search("USING INDEX(?! SEEK)", path.read_text())] == []
