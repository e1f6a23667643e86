import pytest

from graph_service import BadInput, NotFound
from tests.scene.rows import T0, box, point, present, xs


def mentions(cypher, text):
    nodes = cypher(
        "MATCH (n) WHERE $world IN [n.world, n.name] OR (n)<-[:SAW]-({world: $world}) RETURN labels(n), properties(n)"
    )
    return [labels for labels, properties in nodes if text in repr(properties)]


@pytest.mark.parametrize("id", ["a", None])
def test_a_corrected_label_holds_for_the_past_and_outlasts_later_sightings(world, id):
    [entity] = world.observe([box(id, 0, t=0, label="table")]).ids
    world.relabel(entity, "workbench")
    assert world.observe([box(id, 0.02, t=5, label="table")]).ids == [entity]
    assert world.counts() == world.at(T0).counts() == {"workbench": 1}


def test_relabelling_changes_whether_a_thing_can_be_lost(world):
    world.observe([point("dummy", 0, t=0), point("dog", 5, t=0, label="bag"), point("clock", 50, t=60)])
    world.relabel("dummy", "mannequin")
    world.relabel("dog", "dog")
    assert (present(world), present(world, 0.5)) == ({"dummy", "clock"}, {"dummy", "dog"})
    assert world.observe([point(None, 0.05, t=61)]).ids == ["dummy"]


@pytest.mark.parametrize("label", ["crate", "person"])
def test_a_merge_joins_histories_and_outlasts_later_sightings(world, label):
    world.observe([point("a", 0, t=0, label=label), point("b", 3, t=5, label=label)])
    world.merge("a", "b")
    assert [xs(world, t) for t in (0, 5, None)] == [{"a": 0}, {"a": 3}, {"a": 3}]
    assert world.observe([point("b", 4, t=9, label=label)]).ids == ["a"]
    with pytest.raises(NotFound, match='It stands for "a"'):
        world.entity("b")
    assert world.split("a", track="b") == "b"
    assert (xs(world, 0), xs(world, 5)["b"], xs(world)["b"]) == ({"a": 0}, 3, 4)


@pytest.mark.parametrize("label", ["crate", "person"])
def test_merged_things_that_were_seen_at_once_are_in_one_place_now_and_then(world, label):
    world.observe([point("a", 0, t=0, label=label), point("b", 3, t=0, label=label)])
    world.merge("a", "b")
    assert (xs(world), world.at(T0).count()) == (xs(world, 0), 1)


def test_a_thing_that_scans_take_for_two_stays_one_after_a_merge(world):
    def scan(t):
        return world.observe([box(None, 0, t=t, label="sofa"), box(None, 1, t=t, label="sofa")]).ids

    left, right = scan(0)
    world.merge(left, right)
    assert (scan(10), xs(world)) == ([left, left], {left: 0})


def test_a_split_track_goes_on_in_the_new_entity(world):
    def see(x, t):
        return world.observe([point(None, x, t=t, track_id=1)], run="camera").ids[0]

    [first] = {see(t, t) for t in range(4)}
    assert world.split(first, since=T0 + 2, new_id="second") == see(4, 4) == "second"
    paths = [[each.position[0] for each in world.trajectory(id).waypoints] for id in (first, "second")]
    assert paths == [[0, 1], [2, 3, 4]]


def test_a_split_of_still_things_outlasts_the_next_scan(world, table):
    world.load(table([box("a", 0, t=0)]))
    world.load(table([box(None, 0.4, t=1)]))
    world.split("a", session=2, new_id="b")
    assert world.observe([box(None, 0.4, t=2), box(None, 0, t=2)]).ids == ["b", "a"]
    with pytest.raises(BadInput, match="all of the sightings"):
        world.split("a", since=T0)


def test_forgetting_leaves_the_id_nowhere_and_others_untouched(world, cypher):
    secret = "secret"
    world.observe([box("mug", 1, t=0), point("secret-twin", 0, t=0, label="bag"), point("x", 9, t=0)])
    world.relabel("secret-twin", "person")
    world.observe([point(id, t + y, y, t, badge=id) for t in range(1, 6) for y, id in enumerate([secret, "bob"])])
    world.merge(secret, "secret-twin")
    world.bind_tag("secret-tag", secret, size=(1, 1, 2))
    world.observe([point(secret, 40, t=6), point("bob", 7, 1, 6)])
    world.pick("mug", by=secret, time=T0 + 6)
    world.observe([point(secret, 41, t=7), point("bob", 8, 1, 7)])
    world.split(secret, since=T0 + 6, new_id="cy")
    bob = world.trajectory("bob")
    world.forget(secret)
    assert mentions(cypher, secret) == []
    assert (world.trajectory("bob"), world.at(T0 + 3).entity("bob").attributes) == (bob, {"badge": "bob"})
    assert present(world, 3) == {"mug", "bob"}


def test_forgetting_cargo_takes_it_out_of_its_carrier(world, cypher):
    world.observe([box("secret", 1, t=0), point("ann", 0, t=0)])
    world.pick("secret", by="ann", time=T0)
    world.forget("secret")
    world.observe([point("ann", 1, t=1)])
    assert (mentions(cypher, "secret"), present(world)) == ([], {"ann"})
