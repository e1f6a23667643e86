"""One traced service is asked through every door and then stopped, and the tests read what it left."""

import json
import subprocess
import sys
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from graph_service.sandbox.running import NoSandbox, available_isolation
from tests.scene.rows import box
from tests.scripted_model import ScriptedModel
from tests.telemetry.collector import Collector, serving

CALLER = "00f067aa0ba902b7"
TRACES = {door: f"{number:032x}" for number, door in enumerate(("graphql", "socket", "mcp", "a2a", "agent"), 1)}
PRIVATE = "crate-of-private-things"
QUESTION = "How many crates are there?"


def through(door):
    return {"traceparent": f"00-{TRACES[door]}-{CALLER}-01"}


def ask_through_every_door(client, world):
    def graphql(query, headers=None, **variables):
        reply = client.post("/graphql", json={"query": query, "variables": variables}, headers=headers).json()
        return reply.get("errors") or reply["data"]

    named = f'world(name: "{world}")'
    observe = f'mutation ($rows: JSON!) {{ observe(world: "{world}", rows: $rows) {{ observations }} }}'
    rows = [box(PRIVATE, 0), box("crate-2", 4)]
    assert graphql(observe, {"traceparent": "not one"}, rows=rows) == {"observe": {"observations": 2}}
    assert PRIVATE in str(graphql(f'{{ {named} {{ distance(a: "{PRIVATE}", b: "{PRIVATE}s") }} }}', through("graphql")))

    url = str(client.base_url.copy_with(scheme="ws", path="/graphql"))
    with connect(
        url, subprotocols=["graphql-transport-ws"], additional_headers=through("socket"), proxy=None, open_timeout=120
    ) as link:
        link.send(json.dumps({"type": "connection_init"}))
        link.recv(120)
        link.send(json.dumps({"type": "subscribe", "id": "1", "payload": {"query": f"{{ {named} {{ count }} }}"}}))
        assert json.loads(link.recv(120))["payload"]["data"] == {"world": {"count": 2}}

    def call(path, door, method, parameters, **headers):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
        return client.post(path, json=request, headers=through(door) | headers).text

    tool = {"name": "ask", "arguments": {"world": world, "question": QUESTION}}
    assert "computed" in call("/mcp", "mcp", "tools/call", tool, accept="application/json, text/event-stream")
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": QUESTION}], "metadata": {"world": world}}
    assert "COMPLETED" in call("/a2a", "a2a", "SendMessage", {"message": message}, **{"A2A-Version": "1.0"})

    asked = graphql(f'{{ {named} {{ ask(question: "How far apart?", agent: true) {{ tier }} }} }}', through("agent"))
    assert asked == {"world": {"ask": {"tier": "agent"}}}
    for number in range(3):
        client.request("PURGE", f"/made-up-{number}")
    return client.get("/metrics").text


@pytest.fixture(scope="module")
def left(environment, new_world, tmp_path_factory):
    try:
        available_isolation()
    except NoSandbox as missing:
        (pytest.fail if environment.get("CI") else pytest.skip)(str(missing))
    log = tmp_path_factory.mktemp("service") / "log"
    with serving(Collector()) as collector, serving(ScriptedModel()) as model, log.open("w") as errors:
        model.script += ["1. Measure.", f"```python\nReturnAnswer(world.distance('{PRIVATE}', 'crate-2'), 'm')\n```"]
        variables = environment | collector.variables | model.variables
        variables |= {"GROUNDGRAPH_MODEL_STANDARD": "openai/gpt-4o", "GROUNDGRAPH_LOG_LEVEL": "debug"}
        variables["GROUNDGRAPH_JOBS_URL"] = f"sqlite:///{log.parent}/jobs.sqlite"
        variables["GROUNDGRAPH_WORKER_TIMEOUT_SECONDS"] = "600"  # a busy machine must not make its worker seem dead
        command = [sys.executable, "-m", "graph_service", "serve", "--port", "0", "--json"]
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=errors) as process:
            try:
                url = json.loads(process.stdout.readline())["a2a"]
                with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                    metrics = ask_through_every_door(client, new_world().name)
            finally:
                process.terminate()
    return SimpleNamespace(collector=collector, metrics=metrics, log=log.read_text(), calls=len(model.requests))


@pytest.mark.parametrize(
    ("door", "steps"),
    [
        ("graphql", ["POST /graphql", "GraphQL operation"]),
        ("socket", ["WEBSOCKET /graphql", "GraphQL operation"]),
        ("mcp", ["POST /mcp", "tools/call ask", "ask"]),
        ("a2a", ["POST /a2a", "job ask", "ask"]),
        (
            "agent",
            ["POST /graphql", "ask", "execute_tool python", "execute_tool world.distance"],
        ),
    ],
)
def test_a_callers_trace_goes_on_down_to_cypher(left, door, steps):
    paths = left.collector.paths(TRACES[door])
    assert {path[0] for path in paths} == {CALLER}
    to_cypher = [path for path, attributes in paths.items() if attributes.get("db.system.name") == "neo4j"]
    assert steps in [[name for name in path if name in steps] for path in to_cypher], list(paths)


def test_a_model_call_states_its_tier_and_tokens(left):
    call = left.collector.paths(TRACES["agent"])[CALLER, "POST /graphql", "GraphQL operation", "ask", "chat gpt-4o"]
    names = "gen_ai.request.model", "groundgraph.tier", "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
    assert [call[name] for name in names] == ["gpt-4o", "standard", 100, 7]


def test_a_failure_is_marked_and_nothing_that_a_user_wrote_is_sent(left):
    operation = left.collector.paths(TRACES["graphql"])[CALLER, "POST /graphql", "GraphQL operation"]
    assert operation["error.type"] == "NotFound"
    sent = b"".join(left.collector.bodies).decode(errors="replace")
    assert [words for words in (PRIVATE, "How many", "How far", "ReturnAnswer", "made-up") if words in sent] == []


def test_the_metrics_count_what_was_done_under_labels_of_our_own(left):
    counted = {
        (sample.name.removeprefix("groundgraph_"), *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(left.metrics)
        for sample in family.samples
    }
    assert counted["requests_total", "POST", "/graphql", "200"] == 3
    assert counted["requests_total", "_OTHER", "other", "404"] == 3
    assert (counted["frames_total",], counted["observations_total", "live"]) == (1, 2)
    assert counted["query_seconds_count", "transaction"] >= 1
    assert counted["answers_total", "agent"] == 1
    assert counted["model_tokens_total", "input", "openai/gpt-4o", "standard"] == 100 * left.calls > 0
    assert counted["model_cost_usd_total", "openai/gpt-4o", "standard"] > 0
    assert "made-up" not in left.metrics


def test_the_log_is_json_and_names_each_requests_trace(left):
    lines = [json.loads(line) for line in left.log.splitlines()]
    assert ("/mcp", 200) in [
        (line.get("route"), line.get("status")) for line in lines if line.get("trace_id") == TRACES["mcp"]
    ]
