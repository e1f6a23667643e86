import math
import random
from collections import Counter

import pytest
from pytest import approx

from benchmarks.identity import diff_is_exact, idf1, rejoined
from graph_service import BadInput
from tests.scene.rows import T0, box, point, present, xs


def made_up_room(chance):
    spots = chance.sample([(x, y) for x in range(6) for y in range(5)], 20)
    return [
        box(f"e{number}", x + chance.uniform(-0.2, 0.2), y + chance.uniform(-0.2, 0.2), z=0.5, label=label, size=size)
        for number, (x, y) in enumerate(spots)
        for label, size in [(chance.choice(["chair", "table", "bin"]), [chance.uniform(0.3, 1.5) for _ in range(3)])]
    ]


def anonymous(rows, **changes):
    return [{key: value for key, value in row.items() if key != "id"} | changes for row in rows]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shifted", [False, True])
def test_a_room_seen_again_rejoins_its_entities(world, seed, shifted):
    chance = random.Random(seed)
    assert rejoined(world, made_up_room(chance), chance, shifted=shifted) == Counter(sightings=18, right=18)


@pytest.mark.parametrize("seed", range(3))
def test_a_complete_scan_tells_what_moved_went_and_came(world, seed):
    chance = random.Random(seed)
    assert diff_is_exact(world, made_up_room(chance), box("new", 2.5, 2.5, z=0.5, label="piano"), chance)


def test_people_who_cross_keep_their_identities(world):
    headings = {f"p{n}": n * math.tau / 6 for n in range(6)}
    walks = [
        point(
            id, round((step - 10.3) * 0.5 * math.cos(way), 3), round((step - 10.3) * 0.5 * math.sin(way), 3), step * 0.4
        )
        for id, way in headings.items()
        for step in range(20)
    ]
    assert idf1(world, walks) == 1


def test_the_assignment_is_optimal_where_nearest_first_is_not(world):
    world.observe([box("a", 0, t=0, size=(0.2,) * 3), box("b", 0.3, t=0, size=(0.2,) * 3)])
    assert world.observe([box(None, x, t=1, size=(0.2,) * 3) for x in (0.17, 0.47)]).ids == ["a", "b"]


def test_two_sightings_of_one_frame_are_never_one_entity(world):
    world.observe([box("a", 0, t=0)])
    assert world.observe([box(None, 0.05, t=1), box(None, 0.01, t=1)]).ids == ["crate#1", "a"]


def test_a_sighting_joins_only_a_thing_of_its_kind(world):
    world.observe([point("ann", 0, t=0, label="worker"), box("a", 5, t=0)])
    seen = world.observe([point(None, 0.1, t=0.1, label="pedestrian"), box(None, 5, t=0.1, label="bin")])
    assert (seen.ids, world.entity("ann").label) == (["ann", "bin#1"], "worker")


def test_repeated_sightings_of_a_still_thing_are_averaged_by_their_uncertainty(world):
    for t, (x, uncertainty) in enumerate([(0.0, 0.1), (0.1, 0.2)]):
        world.observe([box(None, x, t=t, uncertainty=uncertainty)])
    [entity] = world.entities()
    assert (entity.position[0], entity.uncertainty) == (approx(0.1 * 25 / 125), approx(125**-0.5))


def test_a_counter_holds_within_its_session_only(world):
    def see(x, t, counter, run):
        return world.observe([point(None, x, t=t, track_id=counter)], run=run).ids[0]

    first = see(0, 0, 7, "monday")
    assert see(50, 30, 7, "monday") == first
    assert see(90, 60, 7, "tuesday") != first
    assert see(0, 70, -1, "tuesday") != see(20, 70.1, -1, "tuesday")


def test_a_tag_places_a_body_by_its_mounting_offset(world):
    world.bind_tag("tag-9", "f1", label="forklift", size=(3, 1, 2), offset=(1, 0, 1))
    world.observe([point("tag-9", 10, 5, 0, label="tag", z=2, yaw_deg=90)])
    [entity] = world.entities()
    assert (entity.id, entity.label, entity.size, entity.position) == ("f1", "forklift", (3, 1, 2), approx((10, 4, 1)))
    world.unbind_tag("tag-9")
    assert world.observe([point("tag-9", 0, t=1, label="tag")]).ids == ["tag-9"]


@pytest.mark.parametrize("lag_s", [0, 0.25, 3.05])
def test_camera_sightings_join_the_tagged_entity_even_when_they_lag(world, lag_s):
    world.bind_tag("tag-9", "f1", label="forklift", size=(3, 1, 2))
    for t in range(8):
        world.observe([point("tag-9", 2 * t, t=t, label="tag", yaw_deg=0)], source={"name": "tags"})
        if (then := t - lag_s) >= 0:
            seen = [point(None, 2 * then + 0.2, t=then, label="forklift", track_id=3)]
            assert world.observe(seen, source={"name": "camera"}).ids == ["f1"]
    assert (world.count(), world.entity("f1").size) == (1, (3, 1, 2))


def test_a_camera_sighting_does_not_cut_short_the_hold_of_a_tag(world):
    world.bind_tag("tag-9", "f1", label="forklift", size=(3, 1, 2))
    world.observe([point("tag-9", 0, t=0, label="tag")], source={"name": "tags", "hold": "5 s"})
    world.observe([point(None, 0.1, t=0.5, label="forklift")], source={"name": "camera"})
    world.observe([point("ann", 50, t=4)])
    assert present(world) == present(world, 4) == {"f1", "ann"}


def test_a_shifted_load_is_stopped_and_align_recovers_the_shift(world, table):
    room = made_up_room(random.Random(1))
    world.load(table(room))
    scan = table(row | {"x": -row["y"] + 40, "y": row["x"] - 7, "yaw_deg": 90} for row in anonymous(room))
    with pytest.raises(BadInput, match=r"looks shifted.*Pass --align"):
        world.load(scan)
    fit = world.load(scan, align=True).worlds[0].alignment
    assert (fit.yaw_deg, *fit.translation, fit.residual_m, fit.matched) == approx((-90, 7, 40, 0, 0, 20), abs=1e-6)
    assert xs(world) == approx({row["id"]: row["x"] for row in room}, abs=1e-5)
    world.load(scan, align=False)
    assert world.count() == 40


def test_an_ambiguous_or_hopeless_fit_is_refused(world, table):
    racks = [box(f"r{x}-{y}", 3 * x, 4 * y, label="rack") for x in range(6) for y in range(2)]
    world.load(table(racks))
    with pytest.raises(BadInput, match="ambiguous"):
        world.load(table(anonymous(racks[:6])), align=True)
    with pytest.raises(BadInput, match="no turn and shift"):
        world.load(table(anonymous(racks, label="sofa")), align=True)
    assert (world.count(), len(world.sessions())) == (12, 1)


def test_made_up_ids_do_not_collide_with_those_of_an_export(world):
    world.observe([box("crate#1", 0, t=0)])
    assert world.observe([box(None, 9, t=0)]).ids == ["crate#2"]
    assert world.at(T0).count() == 2
