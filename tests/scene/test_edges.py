import pytest
from pytest import approx

from tests.scene.oracle import awkward_boxes, neighbours
from tests.scene.rows import T0, box, edges, point

OFFICE = [
    box("table", 0, size=(2, 1, 0.8)),
    box("mug", 0.5, z=0.85, size=(0.1, 0.1, 0.1)),
    box("lamp", -0.5, z=1.5, size=(0.2, 0.2, 0.2)),
    box("overhang", 1.15, z=0.9, size=(0.4, 0.2, 0.2)),
    box("cabinet", 5, size=(1, 0.6, 2), yaw_deg=45),
    box("file", 5, z=1, size=(0.3, 0.2, 0.3)),
    box("pole", 5, z=1.5, size=(3, 0.1, 0.1)),
]
# A new world of a dozen things or more is linked in bulk; a smaller one, and any small change, by search.
FAR_AWAY = [box(f"far{number}", 1000 + 20 * number) for number in range(12)]


def four_nearest(rows):
    return {(a, b): metres for a, others in neighbours(rows).items() for metres, b in others[:4] if metres <= 10}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("piece", [40, 8], ids=["in bulk", "by search"])
def test_each_thing_is_linked_to_its_four_nearest(world, table, seed, piece):
    rows = awkward_boxes(seed, count=40)
    for start in range(0, len(rows), piece):
        world.load(table(rows[start : start + piece]))
    assert edges(world, "NEAR") == approx(four_nearest(rows), abs=1e-6)


def test_near_edges_follow_moves_absences_and_forgetting(world, table):
    rows, elsewhere = awkward_boxes(7), awkward_boxes(8)
    world.load(table(row | {"time": T0} for row in rows))
    rows = elsewhere[:3] + rows[3:20]
    world.load(table(row | {"time": T0 + 1} for row in rows), complete=True)
    assert edges(world, "NEAR") == approx(four_nearest(rows), abs=1e-6)
    world.forget(rows.pop(5)["id"])
    assert edges(world, "NEAR") == approx(four_nearest(rows), abs=1e-6)


@pytest.mark.parametrize("others", [FAR_AWAY, []], ids=["in bulk", "by search"])
def test_on_needs_support_and_inside_needs_the_whole_box(world, table, others):
    world.load(table(OFFICE + others))
    assert (set(edges(world, "ON")), set(edges(world, "INSIDE"))) == ({("mug", "table")}, {("file", "cabinet")})
    world.observe([box("mug", 5, z=0.5, size=(0.1, 0.1, 0.1)), box("table", -0.5, z=1, size=(1, 1, 0.8))])
    assert set(edges(world, "ON")) == {("lamp", "table")}
    assert set(edges(world, "INSIDE")) == {("file", "cabinet"), ("mug", "cabinet")}


def test_the_many_movers_of_a_stream_are_relinked_beside_it(world, database, monkeypatch):
    def walkers(t):
        return [point(f"p{n}", 30 * n + t, t=t) for n in range(12)]

    world.observe([box("crate", 0, t=2), *walkers(2)])
    linked_us = world.scene.record().movers_linked_us
    monkeypatch.setattr("graph_service.scene.edges.wall_clock_us", lambda: linked_us + 1_500_000)
    world.observe(walkers(3))
    database.deferred.finish()
    assert edges(world, "NEAR") == {("p0", "crate"): 2.5}


def test_a_mover_is_linked_until_it_is_lost_and_still_things_ignore_it(world, table):
    world.load(table([box("crate", 0), point("ann", 2, t=0)]))
    assert edges(world, "NEAR") == {("ann", "crate"): 1.5}
    world.observe([point("bob", 500, t=10)])
    assert edges(world, "NEAR") == {}
