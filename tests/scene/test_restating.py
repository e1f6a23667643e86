"""Saying something again, or saying part of it."""

from tests.safety.scenes import at, box, point


def test_a_complete_scan_with_no_times_applies_to_a_world_of_timed_rows(world, table):
    world.load(table(at(0, point("b", "box", 1), point("gone", "box", 5))))
    world.load(table([point("b", "box", 20)]), complete=True)
    assert [(each.id, each.position[0]) for each in world.entities()] == [("b", 20)]


def test_reloading_a_good_file_reverses_a_bad_correction(world, table):
    good, bad = (table(at(0, point("b", "box", x), point("p", "person", x))) for x in (1, 5))
    for path in (good, bad, good):
        world.load(path)
    assert [each.position[0] for each in world.entities()] == [1, 1]
    assert world.load(good).worlds[0].session is None


def test_describing_a_shelved_box_leaves_it_on_its_shelf(world, table):
    world.load(table([box("b", "box", 0, z=2, sealed=True)]))
    world.load(table([point("b", "box", 0, sealed=1)]))
    described = world.entity("b")
    assert (described.position, described.size, repr(described.attributes)) == ((0, 0, 2), (1, 1, 1), "{'sealed': 1}")
