import random
from collections import defaultdict

import pytest
from pytest import approx

from benchmarks.identity import read_rows
from graph_service import BadInput, NotFound
from tests.scene.rows import T0, box, edges, point, present, snapshot, xs

TIMES = [step / 2 for step in range(-1, 26)]


def made_up_loads(chance):
    """Rows that may be cut into any pieces, and loads that stay whole: looks and layouts."""
    rows = [
        (box if label == "crate" else point)(f"{label}{n}", chance.choice([0, 2, 4, 6]), 3 * n, t, label, **stated)
        for label in ("crate", "person")
        for n in range(3)
        for t in chance.sample(range(12), 5)
        for stated in [chance.choice([{}, {}, {"wet": True}, {"wet": False}, {"uncertainty": 0.1}])]
    ]
    whole = [
        ([box("crate0", 2, 0, 3.5)], {"complete": True}),
        ([box("crate1", 4, 3, 7.5)], {"coverage": {"region": {"x": [-1, 3], "y": [-1, 9]}}}),
        ([box("rack", 20), box("crate2", 8, 6)], {}),
        *(([box("rack", chance.choice([20, 25]))], {"since": T0 + t}) for t in (2.5, 5.5, 8.5)),
        ([point("person0", 30)], {"since": T0 + 4.5}),
    ]
    return rows, whole


@pytest.mark.parametrize("seed", range(6))
def test_rows_with_ids_give_the_same_past_in_any_order_and_pieces(new_world, table, seed):
    chance = random.Random(seed)
    rows, whole = made_up_loads(chance)
    first_layout = whole.pop(2)
    in_order = sorted(
        [([row], {}) for row in rows] + whole, key=lambda load: load[0][0].get("time") or load[1]["since"]
    )
    chance.shuffle(rows)
    shuffled = [(rows[start::5], {}) for start in range(5)] + whole
    chance.shuffle(shuffled)
    first_since = next(index for index, (_, options) in enumerate(shuffled) if "since" in options)
    shuffled.insert(chance.randint(0, first_since), first_layout)
    worlds = new_world(), new_world()
    for world, loads in zip(worlds, ([first_layout, *in_order], shuffled), strict=True):
        for piece, options in loads:
            if len(piece) == 1 and not options:
                world.observe(piece)
            else:
                world.load(table(piece), **options)
    assert snapshot(worlds[1], TIMES) == snapshot(worlds[0], TIMES)


@pytest.mark.parametrize("seed", range(4))
def test_undo_gives_the_world_that_never_had_that_session(new_world, table, seed):
    chance = random.Random(seed)
    rows, whole = made_up_loads(chance)
    loads = [whole.pop(2), *chance.sample([(rows[start::3], {}) for start in range(3)] + whole, 9)]
    world, never = new_world(), new_world()
    sessions = [world.load(table(piece), **options).worlds[0].session for piece, options in loads]
    undone = chance.sample(range(1, len(loads)), 4)
    for index, (piece, options) in enumerate(loads):
        if index in undone:
            world.undo(sessions[index])
        else:
            never.load(table(piece), **options)
    assert snapshot(world, TIMES) == snapshot(never, TIMES)
    assert edges(world, "NEAR") == edges(never, "NEAR")


def test_undo_brings_back_what_a_bad_scan_removed_and_lets_it_be_loaded_again(world, table):
    world.load(table([box("a", 0, t=0), box("b", 3, t=0), point("ann", 1, t=0)]))
    before, bad = snapshot(world, TIMES), table([box("a", 7, t=5), box("c", 9, t=5)])
    world.load(bad, complete=True)
    world.undo(2)
    assert (snapshot(world, TIMES), [each.number for each in world.sessions()]) == (before, [1])
    with pytest.raises(NotFound, match="no session 2"):
        world.undo(2)
    world.load(bad)
    assert xs(world) == {"a": 7, "b": 3, "c": 9}


def test_after_an_undo_a_load_that_repeated_its_rows_can_supply_them(world, table):
    both = table([box("a", 0, t=0), box("b", 3, t=0)])
    world.load(table([box("a", 0, t=0)]))
    world.load(both)
    world.undo(1)
    world.load(both)
    assert present(world) == {"a", "b"}


def test_late_rows_go_into_the_past(world):
    world.observe([box("a", 5, t=10), point("ann", 5, t=10)])
    world.observe([box("a", 1, t=2), point("ann", 1, t=2)])
    assert [xs(world, t) for t in (1, 2, 9, None)] == [{}, {"a": 1, "ann": 1}, {"a": 1}, {"a": 5, "ann": 5}]


def test_a_past_reading_is_never_last_seen_after_its_time(world):
    world.observe([box("a", 0, t=t) for t in (0, 10, 20)])
    assert world.at(T0 + 15).entity("a").last_seen.timestamp() == T0 + 10


def test_sessions_say_who_saw_what(world, table):
    world.load(table([box("a", 0, t=0), box("b", 3, t=1)]), source={"name": "survey"})
    world.observe([box("a", 0, t=5)], source={"name": "robot"}, complete=True)
    survey, robot = world.sessions()
    assert (survey.source, survey.observations, survey.last_time.timestamp()) == ("survey", 2, T0 + 1)
    assert (robot.kind, robot.coverage) == ("observe", {"complete": True})
    assert (world.sessions("a"), world.sessions("b")) == ([survey, robot], [survey])


def test_diff_lists_what_came_went_and_moved(world):
    world.observe([box(id, 3 * x, t=0) for x, id in enumerate(["same", "nudged", "moved", "gone"])])
    world.observe(
        [box("same", 0, t=9), box("nudged", 3.1, t=9), box("moved", 6, 4, 9), box("new", 20, t=9)], complete=True
    )
    diff = world.diff(T0, T0 + 9)
    assert [[each.id for each in listed] for listed in (diff.added, diff.removed)] == [["new"], ["gone"]]
    assert [(each.id, each.distance) for each in diff.moved] == [("moved", 4)]
    assert [each.id for each in world.diff(T0 + 9, T0).added] == ["gone"]


def test_a_trajectory_has_speed_and_dwell_and_does_not_bridge_a_gap(world):
    walk = [point("ann", 2 * min(t, 3), t=t) for t in range(9)]
    world.observe([*walk, point("ann", 100, t=60)])
    path = world.trajectory("ann")
    assert [each.speed for each in path.waypoints] == [None, 2, 2, 2, 0, 0, 0, 0, 0, None]
    assert (path.distance, path.mean_speed, path.top_speed, path.truncated) == (6, approx(6 / 8), 2, False)
    assert [(stay.position[0], stay.seconds) for stay in path.stays] == [(6, 5)]
    part = world.trajectory("ann", T0 + 1, T0 + 5, limit=2)
    assert ([each.position[0] for each in part.waypoints], part.truncated) == ([2, 4], True)


def test_movers_are_packed_a_node_a_frame(world, cypher):
    world.observe([point(f"p{n}", n, t=t) for n in range(50) for t in range(4)])
    assert cypher("MATCH (n:Frame|State {world: $world}) RETURN count(n)") == [(4,)]


def test_retention_drops_old_history_and_says_so(world, cypher):
    world.observe([box("shelf", 0, t=0), box("cart", 5, t=0), box("cart", 9, t=5), point("ann", 1, t=0)])
    world.observe([point("bob", 2, t=t) for t in (10, 95, 100)])
    world.retain("20 s")
    assert xs(world, 95) == xs(world) == {"shelf": 0, "cart": 9, "bob": 2}
    assert cypher("MATCH (f:Frame {world: $world}) RETURN count(f)") == [(2,)]
    with pytest.raises(BadInput, match="keeps no history from before"):
        world.at(T0 + 10).count()
    with pytest.raises(NotFound, match="Unknown id"):
        world.entity("ann")
    late = world.observe([point("cy", 0, t=50), point("bob", 2, t=200)])
    assert (late.expired, late.ids) == (1, [None, "bob"])
    assert cypher("MATCH (f:Frame {world: $world}) RETURN count(f)") == [(1,)]


def test_real_pedestrians_loaded_in_shuffled_pieces_are_present_just_while_held(world, table, shared_data):
    rows = read_rows(shared_data / "tracks" / "eth.csv", ("time", "x", "y"))["default"]
    frames = defaultdict(dict)
    for row in rows:
        frames[row["time"]][row["id"]] = (row["x"], row["y"])
    random.Random(1).shuffle(rows)
    for start in range(3):
        world.load(table(rows[start::3]))
    times = sorted(frames)
    for time in times:
        held = {id: place for then in times if time - 1 <= then <= time for id, place in frames[then].items()}
        assert {each.id: each.position[:2] for each in world.at(time).entities()} == held
    assert present(world) == set(held)
