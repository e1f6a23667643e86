import csv
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from graph_service import BadInput, NotFound, World
from graph_service.database.library import constants
from perception.fields import FIELDS
from tests.scene.oracle import awkward_boxes
from tests.scene.rows import T0, box, point, present, snapshot, xs

HOSTILE = ["it's", '"}) DETACH DELETE n //', "`tick`", "$world", "a\\u0060b", "货架 🚧", "رف", "x\ny", "// include gap"]


@pytest.mark.parametrize("label", ["crate", "person"])
def test_attributes_named_like_built_ins_stay_attributes(world, new_world, table, label):
    names = [name for name in constants()["BUILT_IN"] if name not in (*FIELDS, "facing_deg")] + [
        "attribute_box",
        "entities",
        "serial",
    ]
    attributes = {name: f"my {name}" for name in names + [each.lower() for each in HOSTILE]}
    world.load(table([point("a", 1, t=0, label=label) | attributes, point("a", 2, t=0.5, label=label) | attributes]))
    copy = new_world()
    copy.load(table(world.export()))
    for reader, x in ((world, 2), (world.at(T0), 1), (copy, 2)):
        entity = reader.entity("a")
        assert (entity.attributes, entity.status, entity.position) == (attributes, "present", (x, 0, 0))


def test_hostile_labels_and_ids_stay_data(world, new_world, table):
    world.load(table(point(text, x, label=text) for x, text in enumerate(HOSTILE)))
    assert [(each.id, each.label) for each in world.near(HOSTILE[0], 99)] == [(text, text) for text in HOSTILE[1:]]
    assert [world.count(text) for text in HOSTILE] == [1] * len(HOSTILE)
    copy = new_world()
    copy.load(table(world.export()))
    assert list(copy.export()) == list(world.export())


def test_an_export_loads_as_the_same_boxes(world, new_world, table):
    world.load(table(awkward_boxes(5)))
    copy = new_world()
    copy.load(table(world.export()))
    assert list(copy.export()) == [pytest.approx(row, abs=1e-9) for row in world.export()]


@pytest.mark.parametrize("t", [None, 0])
@pytest.mark.parametrize("named", [True, False])
def test_loading_the_same_rows_again_changes_nothing(world, table, t, named):
    rows = [box(f"c{x}" if named else None, 3 * x, t=t) for x in range(3)] + [point("p" if named else None, 1, 5, t)]
    world.load(table(rows))
    before = snapshot(world, [0])
    for again in (rows, rows[1:]):
        loaded = world.load(table(again))
        assert (loaded.observations, loaded.entities) == (len(again), len(again))
    assert (snapshot(world, [0]), len(world.sessions())) == (before, 1)


def test_the_first_layout_holds_for_all_earlier_times_and_a_later_one_from_when_it_says(world, table):
    world.load(table([box("rack", 0)]))
    world.load(table([box("rack", 5)]), since=T0 + 10)
    world.load(table([box("rack", 9)]))
    assert [xs(world, t)["rack"] for t in (-1e9, 9.9, 10, None)] == [0, 0, 5, 9]
    assert world.scene.record().clock_us is None


def test_going_back_to_an_earlier_layout_takes_effect(world, table):
    for x in (0, 5, 0):
        world.load(table([box("rack", x)]))
    assert xs(world) == {"rack": 0}


def test_loading_a_layout_and_its_tracks_again_does_not_put_things_back(world, table):
    files = (
        table([point("f1", 0, label="forklift"), box("a", 9)]),
        table([point("f1", 5, 0, 0, "forklift"), box("a", 7, t=0)]),
    )
    for file in files * 2:
        world.load(file)
    assert (xs(world), len(world.sessions())) == ({"f1": 5, "a": 7}, 2)


def test_a_person_in_a_layout_is_never_lost(world, table):
    world.load(table([point("guard", 0), point("ann", 1, t=0), point("bob", 2, t=100)]))
    assert present(world) == {"guard", "bob"}


def test_a_tracked_point_takes_its_body_from_the_layout(world, table):
    world.load(table([box("f1", 0, label="forklift", size=(2, 1, 2)), box("wall", 10)]))
    world.observe([point("f1", 5, t=0, label="forklift")])
    assert (world.at(T0 - 1).distance("f1", "wall"), world.distance("f1", "wall")) == (8.5, 3.5)


def test_a_bad_row_in_the_last_file_leaves_every_world_as_it_was(world, table):
    world.load(table([box("a", 0)]))
    with pytest.raises(BadInput, match="row 2"):
        world.load(table([box("b", 1)]), table([box("c", 2), box("d", 3, size=(-1, 1, 1))]))
    with pytest.raises(BadInput):
        world.observe([box("b", 1), point("c", "far")])
    with pytest.raises(BadInput, match="name is 1 to 256 printable"):
        world.observe([box("b", 1), box("c", 1, world="a\tb")])
    assert (present(world), len(world.sessions())) == ({"a"}, 1)


def test_observe_gives_each_row_its_entity_across_worlds(world, new_world):
    other = new_world()
    observed = world.observe([box("a", 0), box("b", 0, world=other.name), box("c", 5), box("a", 5, world=other.name)])
    assert (observed.ids, observed.entities) == (["a", "b", "c", "a"], 4)


def test_writers_to_one_world_take_turns(world):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda x: world.observe([box("shared", 0, t=x), box(None, 5 + 3 * x, t=x)]), range(8)))
    assert world.count() == 9
    assert len(world.trajectory("shared").waypoints) == 8


@pytest.mark.alone
def test_deleting_a_world_leaves_no_node_behind(world, table, cypher):
    # The answers of an earlier test are stored a moment after it.
    count = "MATCH (n) WHERE NOT n:Store|Answer|Step|ModelFigure|ModelLimit|ModelEvent RETURN count(n)"
    before = cypher(count)
    world.load(table([box("a", 0, t=0), box("b", 3, t=0), point(None, 9, t=0, track_id=4), point("ann", 1, t=0)]))
    world.observe([box("a", 1, t=1), point("ann", 1, t=1)], complete=True)
    world.bind_tag("tag", "ann", size=(1, 1, 2))
    world.pick("a", by="ann", time=T0 + 1)
    world.relabel("b", "bin")
    world.delete()
    assert cypher(count) == before
    with pytest.raises(NotFound, match="Unknown world"):
        world.count()


def test_real_rooms_load_twice_with_the_counts_of_their_file(world, database, shared_data, table):
    with (shared_data / "rooms" / "vsi.csv").open(encoding="utf-8") as file:
        rows = [row | {"world": f"{world.name}-{row['world']}"} for row in csv.DictReader(file)][:200]
    for _ in range(2):
        assert world.load(table(rows)).entities == 200
    for name in {row["world"] for row in rows}:
        assert World(name, database).counts() == Counter(row["label"] for row in rows if row["world"] == name)
