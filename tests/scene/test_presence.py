import pytest

from graph_service import BadInput, NotFound
from tests.scene.rows import T0, box, point, present

CAMERA = {"position": [0, 0, 1], "yaw_deg": 0, "horizontal_fov_deg": 90, "vertical_fov_deg": 90, "range_m": 20}


def status(world, id, t=None):
    return world.at(None if t is None else T0 + t).entity(id).status


def test_people_are_lost_after_the_hold_and_shelves_stay(world):
    world.observe([point("ann", 0, t=0), box("shelf", 3, t=0)])
    world.observe([point("bob", 9, t=1)])
    assert present(world) == {"ann", "bob", "shelf"}
    world.observe([point("bob", 9, t=1.001)])
    assert present(world) == {"bob", "shelf"}
    assert [status(world, "ann", t) for t in (1, 1.001, None)] == ["present", "lost", "lost"]
    assert (world.count("person"), world.near("shelf", 3)) == (1, [])
    with pytest.raises(NotFound, match="not present: it was last seen at 2023-11-14T22:13:20Z"):
        world.distance("ann", "shelf")
    with pytest.raises(NotFound, match="had not been seen by that time"):
        status(world, "bob", 0)


def test_a_source_sets_its_own_hold(world):
    world.observe([point("ann", 0, t=0)], source={"hold": "5 s"})
    world.observe([point("bob", 0, t=0), point("cy", 0, t=4)])
    assert (present(world), present(world, 4), present(world, 5.5)) == ({"ann", "cy"}, {"ann", "cy"}, set())


def test_a_partial_scan_removes_nothing_and_a_complete_one_does(world, table):
    world.load(table([box("a", 0, t=0), box("b", 5, t=0)]))
    world.load(table([box("a", 0, t=10)]))
    world.load(table([box("a", 0, t=20)]), complete=True)
    assert [status(world, "b", t) for t in (15, 20, None)] == ["present", "absent", "absent"]


def test_a_complete_layout_replaces_the_one_before(world, table):
    world.load(table([box("a", 0), box("b", 5)]))
    world.load(table([box("a", 0)]), complete=True)
    assert (present(world), present(world, 0)) == ({"a"}, {"a", "b"})


def test_a_complete_look_ends_a_hold(world):
    world.observe([point("ann", 0, t=0), point("bob", 5, t=0)])
    world.observe([point("bob", 5, t=0.5)], complete=True)
    assert [status(world, "ann", t) for t in (0.4, 0.5, None)] == ["present", "absent", "absent"]


def test_an_absent_thing_that_comes_back_is_the_same_entity(world):
    [crate] = world.observe([box(None, 0, t=0)]).ids
    world.observe([box("other", 9, t=1)], complete=True)
    assert world.observe([box(None, 0.05, t=2)]).ids == [crate]
    assert [status(world, crate, t) for t in (0, 1, 2)] == ["present", "absent", "present"]


def test_a_region_speaks_only_for_what_is_in_it(world):
    world.observe([box("in", 1, 1, 0), box("beyond", 9, 9, 0), box("above", 1, 1, 0, z=5), box("seen", 2, 2, 0)])
    world.observe([box("seen", 2, 2, 1)], coverage={"region": {"polygon": [[0, 0], [10, 0], [0, 10]], "z": [0, 2]}})
    assert present(world) == {"beyond", "above", "seen"}


def test_occluded_or_out_of_view_is_not_absent(world):
    wall = {"label": "wall", "size": (0.2, 2, 3)}
    unseen = {"gone": (6, 4), "hidden": (10, 0), "behind": (-5, 0), "far": (25, 15), "at the edge": (5, -5)}
    world.observe([box("wall", 5, t=0, **wall), *(box(id, x, y, 0) for id, (x, y) in unseen.items())])
    world.observe([box("wall", 5, t=1, **wall)], coverage={"camera": CAMERA})
    assert present(world) == {"wall", "hidden", "behind", "far", "at the edge"}


def test_a_passing_vehicle_hides_what_is_behind_it(world):
    world.observe([box("crate", 10, t=0)])
    world.observe([box("f1", 5, t=1, label="forklift", size=(2, 2, 2))], coverage={"camera": CAMERA})
    assert status(world, "crate") == "present"
    world.observe([box("f1", 5, 4, 2, label="forklift", size=(2, 2, 2))], coverage={"camera": CAMERA})
    assert status(world, "crate") == "absent"


@pytest.mark.parametrize(("label", "aside"), [("person", 0.2), ("forklift", 1)])
def test_a_mover_given_as_a_point_hides_what_is_behind_it(world, label, aside):
    world.observe([box("mug", 10, t=0, z=1, size=(0.1, 0.1, 0.1))])
    world.observe([point("mover", 5, aside, 1, label)], coverage={"camera": CAMERA})
    assert status(world, "mug") == "present"


def test_coverage_that_makes_no_sense_is_refused(world):
    for coverage, message in [
        ({"regoin": {}}, 'Did you mean "region"'),
        ({"region": {"x": [0, 0], "y": [0, 1]}}, "must enclose an area"),
        ({"camera": CAMERA | {"horizontal_fov_deg": 200}}, "between 0 and 180"),
    ]:
        with pytest.raises(BadInput, match=message):
            world.observe([box("a", 0)], coverage=coverage)
