import asyncio
import json
import re
from contextlib import contextmanager
from uuid import uuid4

import httpx2
import pytest
import strawberry
from graphql import get_named_type, is_leaf_type, is_non_null_type
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from starlette.responses import StreamingResponse
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from graph_service import World
from graph_service.api.access import Caller, context_of
from graph_service.api.app import create_app
from graph_service.api.guard import Guard, Policy
from graph_service.api.roots import guarded as guarded_root
from graph_service.api.schema import schema
from graph_service.tokens import Tokens

WAIT_S = 120
CRATE = {"id": "a", "label": "crate", "x": 0, "y": 0}


@pytest.fixture(scope="module")
def ours(new_world):
    world = new_world()
    world.observe([CRATE])
    return world


@pytest.fixture(scope="module")
def theirs(new_world):
    world = new_world()
    world.observe([CRATE])
    return world


@pytest.fixture(scope="module")
def reader(new_token):
    return new_token()[1]


@pytest.fixture(scope="module")
def tenant(new_token, ours):
    """May write to `ours`, and to a world that does not exist yet."""
    return new_token(write=True, worlds=[ours.name, f"{ours.name}-b"])[1]


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


@pytest.fixture
def send(guarded):
    def post(secret, query, **variables):
        return guarded.post("/graphql", json={"query": query, "variables": variables}, headers=bearer(secret)).json()

    return post


def status(guarded, headers):
    return guarded.post("/graphql", json={"query": "{ __typename }"}, headers=headers).status_code


def code(reply):
    return reply["errors"][0].get("extensions", {}).get("code") if "errors" in reply else None


@pytest.mark.parametrize(("address", "needed"), [("127.0.0.1", False), ("::1", False), ("0.0.0.0", True), ("::", True)])
def test_only_loopback_does_without_tokens(address, needed):
    assert Policy().on(address).needs_token is needed


def test_every_route_needs_a_token_but_those_that_hold_no_data(guarded, database, tenant):
    paths = {route.path for route in create_app(database).routes} - {"/viewer"} | {"/viewer/main.js", "/new"}
    answered = {
        (method, path)
        for path in paths
        for method in ("GET", "POST")
        if guarded.request(method, path, params={"query": "{ __typename }"}).status_code != 401
    }
    without_data = ("/", "/viewer/main.js", "/health", "/live", "/ready", "/.well-known/agent-card.json")
    assert answered == {("GET", path) for path in without_data}
    assert "graphiql" in guarded.get("/graphql", params={"q": "{ worlds { name } }"}).text
    assert guarded.get("/metrics", headers=bearer(tenant)).status_code == 403


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"host": "graph.example", "origin": "https://graph.example", "x-forwarded-for": "127.0.0.1"}, 200),
        ({"origin": "https://graph.example"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "graph.example", "origin": "https://graph.example:8443"}, 403),
    ],
)
def test_behind_a_proxy_only_the_named_site_may_call(guarded, reader, headers, expected):
    assert status(guarded, bearer(reader) | headers) == expected


def calls_of(root, world):
    """Every field of a root type, with what arguments it must have."""
    samples = {"String": '"x"', "ID": '"x"', "Int": "1", "Float": "1", "JSON": "[]", "Upload": '"x"', "Boolean": "true"}
    for name, field in root.fields.items():
        needed = {
            key: json.dumps(world) if key == "world" or name == "world" else samples[get_named_type(each.type).name]
            for key, each in field.args.items()
            if key == "world" or (name, key) == ("world", "name") or is_required(each)
        }
        arguments = ", ".join(f"{key}: {value}" for key, value in needed.items())
        selection = "" if is_leaf_type(get_named_type(field.type)) else "{ __typename }"
        yield name, f"{name}{f'({arguments})' if arguments else ''} {selection}"


def is_required(argument):
    return is_non_null_type(argument.type) and argument.extensions["strawberry-definition"].default is strawberry.UNSET


def test_no_mutation_is_open_to_a_reader_and_no_field_to_a_token_for_another_world(send, reader, tenant, theirs):
    def let_in(secret, kind):
        calls = calls_of(getattr(schema._schema, f"{kind}_type"), theirs.name)
        return {name for name, call in calls if code(send(secret, f"{kind} {{ {call} }}")) != "Forbidden"}

    assert let_in(reader, "mutation") == set()
    # Those that take a job's id find no job of another world: tests/jobs shows that.
    assert let_in(tenant, "mutation") == {"cancelJob"}
    assert let_in(tenant, "query") == {"caller", "worlds", "job", "jobFile"}


def test_a_new_root_field_is_closed_to_a_token_for_some_worlds(database):
    @strawberry.type
    class Query:
        @strawberry.field
        def anything(self, info: strawberry.Info) -> bool:
            return True

    context = context_of(database, Caller("id", True, ("dock",)))
    [error] = strawberry.Schema(guarded_root(Query)).execute_sync("{ anything }", context_value=context).errors
    assert error.message == '`anything` needs a token for every world. This one is for "dock".'


def test_a_token_for_some_worlds_neither_sees_nor_writes_another(send, guarded, tenant, ours, theirs):
    assert send(tenant, "{ worlds { name } }")["data"]["worlds"] == [{"name": ours.name}]
    [unknown] = send(tenant, f'{{ world(name: "{ours.name}-b") {{ count }} }}')["errors"]
    assert unknown["message"].endswith(f'Did you mean "{ours.name}"?')
    assert (
        code(send(tenant, f'{{ world(name: "{ours.name}") {{ cypher(query: "RETURN 1") {{ rows }} }} }}'))
        == "Forbidden"
    )

    rows = [CRATE | {"id": "b", "world": name} for name in (ours.name, theirs.name)]
    observe = f'mutation ($rows: JSON!) {{ observe(world: "{ours.name}", rows: $rows) {{ entities }} }}'
    assert code(send(tenant, observe, rows=rows)) == "Forbidden"

    def upload(query, table):
        form = {"operations": json.dumps({"query": query, "variables": {"f": None}}), "map": '{"0": ["variables.f"]}'}
        files = {"0": ("rows.json", json.dumps(table))}
        return guarded.post("/graphql", data=form, files=files, headers=bearer(tenant)).json()

    load = f'mutation ($f: Upload!) {{ load(world: "{ours.name}", files: [$f]) {{ entities }} }}'
    assert code(upload(load, rows)) == "Forbidden"
    assert (ours.count(), theirs.count()) == (1, 1)

    ask = 'ask(question: "How many crates are there?", attachments: [$f]) { answer }'
    attached = upload(f'query ($f: Upload!) {{ world(name: "{ours.name}") {{ {ask} }} }}', [CRATE, CRATE | {"id": "b"}])
    assert attached == {"data": {"world": {"ask": {"answer": 2}}}}
    assert send(tenant, observe, rows=[CRATE]) == {"data": {"observe": {"entities": 1}}}


def test_every_mcp_tool_is_held_to_the_token(guarded, reader, tenant, ours, theirs):
    samples = {"plan": {"question": {"op": "count", "select": {}}}, "rows": [], "action": "pick"}

    async def refused(secret, world):
        http = httpx2.AsyncClient(trust_env=False, timeout=WAIT_S, headers=bearer(secret))
        async with http, Client(streamable_http_client(f"{guarded.base_url}/mcp", http_client=http)) as client:
            tools, names = (await client.list_tools()).tools, set()
            for tool in tools:
                if secret == tenant or not tool.annotations.read_only_hint:
                    stated = {key: samples.get(key, "x") for key in tool.input_schema.get("required", ())}
                    stated |= {"world": world} if "world" in tool.input_schema["properties"] else {}
                    if "This token" in (await client.call_tool(tool.name, stated)).content[0].text:
                        names.add(tool.name)
            listed = await client.call_tool("list_worlds", {})
            only = await client.call_tool("describe_world", {}) if secret == tenant else None
        return {tool.name for tool in tools}, names, listed.structured_content["worlds"], only

    every, closed, worlds, only = asyncio.run(refused(tenant, theirs.name))
    assert (every - closed, [each["name"] for each in worlds]) == ({"list_worlds"}, [ours.name])
    assert only.structured_content["world"] == ours.name
    assert asyncio.run(refused(reader, ours.name))[1] == {"observe", "act"}


@contextmanager
def opened(guarded, payload=None, headers=None):
    url = f"ws://127.0.0.1:{guarded.base_url.port}/graphql"
    with connect(
        url, subprotocols=["graphql-transport-ws"], additional_headers=headers, proxy=None, open_timeout=120
    ) as link:
        link.send(json.dumps({"type": "connection_init", "payload": payload or {}}))
        yield link


def exchange(link, query):
    number = uuid4().hex
    link.send(json.dumps({"type": "subscribe", "id": number, "payload": {"query": query}}))
    while (message := json.loads(link.recv(WAIT_S))).get("id") != number:
        pass
    return message["payload"]


def closing_code(link):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            link.recv(WAIT_S)
    return closed.value.rcvd.code


def test_a_socket_takes_its_token_in_a_header_or_its_first_message(guarded, reader, tenant, ours, theirs):
    with opened(guarded) as link:
        assert closing_code(link) == 4401
    with opened(guarded, {"Authorization": f"Bearer {reader}"}) as link:
        assert exchange(link, f'{{ world(name: "{ours.name}") {{ count }} }}') == {"data": {"world": {"count": 1}}}
        assert code(exchange(link, f'mutation {{ deleteWorld(world: "{ours.name}") }}')) == "Forbidden"
        assert "21 fields deep" in exchange(link, "{ a " * 21 + "}" * 21)[0]["message"]
    with opened(guarded, headers=bearer(tenant)) as link:
        for name, call in calls_of(schema._schema.subscription_type, theirs.name):
            refusal = "Unknown job" if name == "jobNews" else "token"
            assert refusal in str(exchange(link, f"subscription {{ {call} }}"))


def test_a_token_revoked_by_another_process_ends_at_once_with_its_streams(guarded, groundgraph, ours, database):
    name = f"test-{uuid4().hex}"
    secret = groundgraph("tokens", "create", name, "--world", ours.name, "--expires-in", "30 days").stdout.strip()
    [listed] = [each for each in json.loads(groundgraph("tokens", "list", "--json").stdout) if each["name"] == name]
    assert (listed["may_write"], listed["worlds"], listed["expired"]) == (False, [ours.name], False)
    [stored] = (
        World(ours.name, database).read_cypher("MATCH (t:Token {name: $n}) RETURN properties(t) AS t", {"n": name}).rows
    )
    assert secret not in str(stored)
    assert status(guarded, bearer("gg_" + stored["t"]["sha256"])) == 401

    with opened(guarded, headers=bearer(secret)) as link:
        query = f'subscription {{ events(world: "{ours.name}") {{ number }} }}'
        link.send(json.dumps({"type": "subscribe", "id": "events", "payload": {"query": query}}))
        assert "data" in exchange(link, "{ __typename }")
        assert status(guarded, bearer(secret)) == 200
        assert groundgraph("tokens", "revoke", name).returncode == 0
        assert status(guarded, bearer(secret)) == 401
        assert closing_code(link) == 4401


def test_a_token_expires_and_keeps_to_its_rate(guarded, new_token, database):
    name, expired = new_token(expires_in="1 ms")
    while not all(each.has_expired for each in Tokens(database).all() if each.name == name):
        pass
    assert status(guarded, bearer(expired)) == 401

    slow, statuses = new_token(rate=1)[1], []
    while 429 not in statuses and len(statuses) < 1000:
        statuses.append(status(guarded, bearer(slow)))
    assert (statuses[:10], statuses[-1]) == ([200] * 10, 429)


@pytest.mark.parametrize(
    "call",
    [
        "addRules(world: WORLD, rules: $place) { name }",
        "addZones(world: WORLD, zones: $place) { name }",
        "observe(world: WORLD, rows: $place) { entities }",
        'observe(world: WORLD, rows: [{label: "crate", x: 0, y: 0}], source: $place) { entities }',
        'observe(world: WORLD, rows: [{label: "crate", x: 0, y: 0}], coverage: $place) { entities }',
        "load(world: WORLD, files: $files, source: $place) { entities }",
        "perceive(world: WORLD, files: $files, camera: $place) { entities }",
    ],
    ids=lambda call: call.split("(")[0] + "-" + call.split(": $place")[0].split()[-1],
)
def test_a_document_is_never_fetched_from_where_its_text_points(upload, call, tmp_path):
    """The Python API takes text for a path."""
    contents = {"rules": [{"name": "r", "every": "crate", "must": {"have": {"a": 1}}}], "rows": [CRATE], "source": {}}
    contents |= {"zones": [{"name": "z", "polygon": [[0, 0], [1, 0], [1, 1]]}], "camera": {"fx": 1}, "coverage": {}}
    argument = call.split(": $place")[0].split()[-1]
    (file := tmp_path / "mine.json").write_text(json.dumps(contents[argument]))
    declared = "$place: JSON!" + ", $files: [Upload!]!" * ("$files" in call)
    reply = upload(f"mutation ({declared}) {{ {call} }}", [("a.csv", b"label,x,y\ncrate,0,0")], place=str(file)).json()
    assert code(reply) == "BadInput"
    assert re.search("must be an object|must be a list|is not a list", reply["errors"][0]["message"])


def test_a_streamed_response_ends_where_its_token_does(database, new_token):
    name, secret = new_token()

    async def words():
        yield "before"
        Tokens(database).revoke(name)
        yield "after"

    async def read():
        app = Guard(StreamingResponse(words()), database, Policy(require_token=True))
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as client:
            return await client.post("http://127.0.0.1/a2a", headers=bearer(secret))

    assert asyncio.run(read()).text == "before"


def test_the_agent_card_says_that_a_token_is_needed(guarded):
    card = guarded.get("/.well-known/agent-card.json").json()
    assert card["securitySchemes"]["token"]["httpAuthSecurityScheme"]["scheme"] == "Bearer"
    assert card["security"] == [{"token": []}]
