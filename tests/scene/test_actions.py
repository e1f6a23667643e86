import pytest
from pytest import approx

from graph_service import BadInput
from tests.scene.rows import T0, box, edges, point, present, snapshot, xs


@pytest.fixture
def dock(world, table):
    pallet = box("pallet", 0, label="pallet", size=(2, 1, 0.2))
    load = [box("crate", 0.5, z=0.7), box("mug", 0.5, z=0.5, label="mug", size=(0.1, 0.1, 0.1))]
    world.load(table([pallet, *load, box("beside", 1.5), box("far1", 100), box("far2", 102)]))
    return world


def test_what_is_on_or_in_a_moved_thing_goes_with_it(dock, cypher):
    far_edges = "MATCH (a:Entity {world: $world})-[edge]->() WHERE a.id STARTS WITH 'far' RETURN elementId(edge)"
    untouched = cypher(far_edges)
    action = dock.move("pallet", 30, 5, yaw_deg=90, time=T0)
    assert sorted(action.along) == ["crate", "mug"]
    assert (dock.entity("mug").position, dock.entity("crate").yaw_deg) == (approx((30, 5.5, 0.5)), approx(90))
    assert (xs(dock)["beside"], xs(dock, -1)["mug"]) == (1.5, 0.5)
    assert (set(edges(dock, "ON")), set(edges(dock, "INSIDE"))) == ({("crate", "pallet")}, {("mug", "crate")})
    assert cypher(far_edges) == untouched


def test_a_thing_in_untracked_hands_is_nowhere_until_it_is_placed(dock):
    dock.pick("crate", by="me", time=T0)
    assert present(dock) == {"pallet", "beside", "far1", "far2"}
    with pytest.raises(BadInput, match="already picked up"):
        dock.pick("crate", time=T0 + 1)
    dock.place("crate", 20, 0, by="me", time=T0 + 5)
    assert (dock.entity("crate").position, dock.entity("mug").position) == (approx((20, 0, 0.5)), approx((20, 0, 0.3)))


def test_cargo_follows_its_carrier_until_it_is_placed(dock):
    def drive(x, y, t, yaw_deg):
        dock.observe([box("f1", x, y, t, "forklift", (2, 1, 2), yaw_deg=yaw_deg)])

    drive(-2, 0, 0, 0)
    dock.pick("pallet", by="f1", time=T0)
    drive(10, 10, 1, 90)
    assert (dock.entity("pallet").position, dock.entity("mug").position) == (
        approx((10, 12, 0.1)),
        approx((10, 12.5, 0.5)),
    )
    dock.place("pallet", 11, 12, by="f1", time=T0 + 1.5)
    drive(50, 50, 9, 0)
    assert (xs(dock)["pallet"], xs(dock)["mug"], xs(dock, 1)["pallet"]) == (11, 11, 10)


def test_the_log_says_which_one_i_used_last(world):
    world.observe([point(id, x, t=0, label="mug") for x, id in enumerate(["red", "blue"])] + [box("crate", 9, t=0)])
    for t, (id, by) in enumerate([("red", "me"), ("blue", "me"), ("red", "you"), ("crate", "me")], start=1):
        world.move(id, 20 + 2 * t, 0, by=by, time=T0 + t)
    assert [each.entity for each in world.actions(label="mugs", by="me", limit=1)] == ["blue"]
    assert [each.entity for each in world.at(T0 + 1).actions()] == ["red"]
    with pytest.raises(BadInput, match="recorded in order"):
        world.move("red", 0, 0, time=T0 + 2)


def test_undoing_the_actions_puts_things_back(dock):
    before = snapshot(dock, [0, 5])
    dock.move("pallet", 30, 5, time=T0)
    dock.pick("beside", by="far1", time=T0 + 1)
    dock.undo(dock.sessions()[-1].number)
    assert (snapshot(dock, [0, 5]), dock.actions()) == (before, [])


def test_a_destination_must_be_a_place(dock):
    with pytest.raises(BadInput, match="finite numbers"):
        dock.move("pallet", float("nan"), 0)
