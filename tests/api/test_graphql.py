import pytest

from graph_service.api.access import context_of
from graph_service.api.schema import schema
from graph_service.resources import SCHEMA
from tests.scene.rows import T0, box, point, present, xs

OBSERVE = "mutation ($rows: JSON!) { observe(world: WORLD, rows: $rows) { observations entities ids } }"


@pytest.fixture
def read(graphql):
    def fields(selection, at="null"):
        reply = graphql(f"{{ world(name: WORLD, at: {at}) {{ {selection} }} }}")
        assert "errors" not in reply, reply
        return reply["data"]["world"]

    return fields


def test_the_published_schema_is_current():
    assert (SCHEMA / "schema.graphql").read_text(encoding="utf-8").strip() == schema.as_str()


def test_observed_rows_answer_count_near_and_distance_now_and_then(graphql, read):
    rows = [box("exit-1", 0, t=0, label="exit"), box("p1", 3, t=0, label="pallet"), box("p1", 9, t=5, label="pallet")]
    assert graphql(OBSERVE, rows=rows)["data"]["observe"] == {
        "observations": 3,
        "entities": 2,
        "ids": ["exit-1", "p1", "p1"],
    }
    fields = """count(label: "pallet") distance(a: "p1", b: "exit-1")
        near(id: "exit-1", radius: 3) { distance entity { id label } }"""
    assert read(fields) == {"count": 1, "near": [], "distance": 8}
    then = {"count": 1, "near": [{"distance": 2, "entity": {"id": "p1", "label": "pallet"}}], "distance": 2}
    assert read(fields, at='"2023-11-14T22:13:21Z"') == read(fields, at=T0 + 1) == then


def test_an_entity_has_its_geometry_and_attributes(world, read):
    world.observe([box("a", 1, 2, 0, size=(2, 3, 4), yaw_deg=30, wet=True)])
    entity = read('entity(id: "a") { status position { x y z } size { width } yawDeg lastSeen attributes }')["entity"]
    assert entity == {
        "status": "present", "position": {"x": 1, "y": 2, "z": 2}, "size": {"width": 3}, "yawDeg": 30,
        "lastSeen": "2023-11-14T22:13:20+00:00", "attributes": {"wet": True},
    }  # fmt: skip


@pytest.mark.parametrize("at", ["null", T0])
@pytest.mark.parametrize("label", ["null", '"person"'])
def test_pages_cover_every_entity_once(world, read, at, label):
    world.observe([point(f"e{n}", n, t=0, label="person" if n % 3 else "crate") for n in range(9)])
    world.observe([box("e0", 50, t=0.5)])
    ids, after = [], ""
    while after is not None:
        page = read(f'entities(label: {label}, first: 2, after: "{after}") {{ items {{ id }} next }}', at)["entities"]
        ids, after = ids + [each["id"] for each in page["items"]], page["next"]
    assert ids == [f"e{n}" for n in range(9) if n % 3 or label == "null"]
    near = read('near(id: "e1", radius: 9, label: "person", first: 2, offset: 1) { distance }', at)["near"]
    assert near == [{"distance": 3}, {"distance": 4}]


def test_a_list_costs_two_queries_however_long(world, database):
    class Counting:
        queries = 0

        def run(self, name, /, **parameters):
            self.queries += 1
            return database.run(name, **parameters)

    world.observe([box(f"e{n}", n) for n in range(40)])
    query = 'query ($name: String!) { world(name: $name) { near(id: "e0", radius: 99) { entity { position { x } } } } }'
    reply = schema.execute_sync(query, {"name": world.name}, context_of(counting := Counting()))
    assert [each["entity"]["position"]["x"] for each in reply.data["world"]["near"]] == list(range(1, 40))
    assert counting.queries == 2


def test_history_is_readable(world, read):
    world.observe([point("ann", t, t=t) for t in range(3)] + [box("a", 0, t=0), box("a", 4, t=2)])
    history = read(
        f'sessions {{ kind observations }} trajectory(id: "ann") {{ distance waypoints {{ speed position {{ x }} }} }} '
        f"diff(start: {T0}, end: {T0 + 2}) {{ moved {{ id distance after {{ x }} }} }}"
    )
    assert history["sessions"] == [{"kind": "observe", "observations": 5}]
    assert history["trajectory"]["waypoints"][-1] == {"speed": 1, "position": {"x": 2}}
    assert history["diff"]["moved"][0] == {"id": "a", "distance": 4, "after": {"x": 4}}


def test_mutations_run_in_order(world, graphql, read):
    world.observe([box("a", 0, t=0), box("b", 5, t=0), box("c", 9, t=0)])
    reply = graphql("""mutation {
        pick(world: WORLD, id: "a", by: "me") { kind }  place(world: WORLD, id: "a", x: -2, y: 0) { along }
        move(world: WORLD, id: "a", x: -3, y: 0) { time }  relabel(world: WORLD, id: "a", label: "tote")
        merge(world: WORLD, kept: "b", other: "c")  split(world: WORLD, id: "b", track: "c")
        bindTag(world: WORLD, tag: "t", entity: "a")  forget(world: WORLD, id: "b") }""")
    assert ("errors" in reply, xs(world)) == (False, {"a": -3, "c": 9})
    assert read('actions(label: "tote", by: "me") { kind }')["actions"] == [{"kind": "pick"}]
    graphql("mutation { undo(world: WORLD, session: 2) }")
    assert xs(world) == {"a": 0, "c": 9}
    graphql("mutation { deleteWorld(world: WORLD) }")
    assert world.name not in [each["name"] for each in graphql("{ worlds { name } }")["data"]["worlds"]]


@pytest.mark.parametrize(
    ("field", "code", "message"),
    [
        ('near(id: "exit1", radius: 3) { distance }', "NotFound", 'Did you mean "exit-1"?'),
        ('count(label: "crat")', "NotFound", 'Did you mean "crate"'),
        ("entities(first: 10001) { next }", "BadInput", "`first` is 0 to 10,000"),
        ('nearest(id: "exit-1", k: -1) { distance }', "BadInput", "k must be 0 or more"),
    ],
)
def test_a_mistake_has_a_code_and_a_remedy(world, graphql, field, code, message):
    world.observe([box("exit-1", 0)])
    [error] = graphql(f"{{ world(name: WORLD) {{ {field} }} }}")["errors"]
    assert (error["extensions"]["code"], message in error["message"]) == (code, True)


@pytest.mark.parametrize("rows", [[box("b", 0), box("c", "far")], "text", 7, [7], [[]], {"label": "crate"}])
def test_bad_rows_are_refused_whole(world, graphql, rows):
    world.observe([box("a", 0)])
    assert graphql(OBSERVE, rows=rows)["errors"][0]["extensions"]["code"] == "BadInput"
    assert present(world) == {"a"}


def test_the_code_agent_says_when_it_has_no_model(graphql, world):
    world.observe([{"label": "crate", "x": 0, "y": 0}])
    reply = graphql('{ world(name: WORLD) { ask(question: "How many crates?", agent: true) { tier } } }')
    assert reply["errors"][0]["message"] == "The code agent has no model. Set GROUNDGRAPH_MODEL_STANDARD."
