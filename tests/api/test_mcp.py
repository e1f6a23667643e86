import asyncio
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from graph_service.api.mcp.results import MAX_CHARACTERS
from graph_service.api.mcp.server import create_server
from tests.scene.pages import two_buttons

NOON = "2026-03-01T12:00:00+00:00"


@pytest.fixture(scope="module")
def dock(new_world, table):
    world = new_world()
    pallets = [{"id": f"p{x}", "label": "pallet", "x": x, "y": 0, "note": "n" * 900} for x in range(1, 61)]
    walk = [
        {"id": "ann", "label": "worker", "x": 0, "y": 9 - step, "time": NOON[:17] + f"0{step}Z"} for step in range(6)
    ]
    world.load(table([{"id": "exit-1", "label": "exit", "x": 0, "y": 0}, *pallets, *walk]))
    world.add_rules([{"name": "hats", "every": "person", "must": {"have": {"hard_hat": True}}}])
    return world


def calls(server, *requests):
    async def run():
        async with Client(server) as client:
            done = [await client.call_tool(name, arguments) for name, arguments in requests]
        return [each.content[0].text if each.is_error else each.structured_content for each in done]

    return asyncio.run(run())


@pytest.fixture(scope="module")
def call(database, dock):
    server = create_server(lambda: database, world=dock.name)
    return lambda name, **arguments: calls(server, (name, arguments))[0]


def test_the_official_client_completes_a_task_over_http(service, dock):
    named = {"world": dock.name}
    transport = streamable_http_client(
        f"{service.base_url}/mcp", http_client=httpx2.AsyncClient(trust_env=False, timeout=120)
    )
    asked, found, refused = calls(
        transport,
        ("ask", {"question": "How many pallets are within 3 m of the exit?", **named}),
        ("find", {"description": "the pallet nearest to the exit", **named}),
        ("observe", {"rows": [], **named}),
    )
    assert (asked["answer"], asked["tokens"], found["best"]) == (3, 0, "p1")
    assert asked["data"]["newest_observation"] == "2026-03-01T12:00:05+00:00"
    assert "metres" in asked["units"] and asked["data"]["age_s"] != 0
    assert "Unknown tool" in refused


def test_over_stdio_it_starts_with_no_database_and_writes_only_when_allowed(environment, world, tmp_path):
    command = ["-m", "graph_service", "mcp", "--allow-writes"]

    async def tools_without_a_database():
        unstarted = environment | {"NEO4J_URI": "", "GROUNDGRAPH_HOME": str(tmp_path / "home")}
        server = StdioServerParameters(command=sys.executable, args=command[:-1], env=unstarted)
        async with Client(server, mode="legacy") as client:
            return (await client.list_tools()).tools

    tools = asyncio.run(tools_without_a_database())
    assert len(tools) > 10 and all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert not (tmp_path / "home").exists()
    rows = [
        {"id": id_, "label": "box", "x": x, "y": 0, "world": f"{world.name}-other"} for id_, x in (("a", 0), ("b", 1))
    ]
    *_, moved, measured = calls(
        StdioServerParameters(command=sys.executable, args=[*command, "--world", world.name], env=environment),
        ("observe", {"rows": rows, "world": world.name}),
        ("act", {"action": "move", "id": "b", "x": 3, "y": 4}),
        ("distance", {"a": "a", "b": "b"}),
    )
    assert (moved["action"]["kind"], measured["distance_m"]) == ("move", 5)


def test_a_cut_result_says_so_and_keeps_its_total(call):
    near = call("near", id="exit-1", radius_m=100, label="pallet", limit=2)
    assert ([each["id"] for each in near["neighbours"]], near["total"]) == (["p1", "p2"], 60)
    assert (near["truncated"], near["cut"]) == (True, {"neighbours": "the first 2 of 60"})
    assert call("near", id="exit-1", radius_m=2)["truncated"] is False
    wordy = call("find", label="pallet", limit=100)
    assert (wordy["truncated"], wordy["total"], len(str(wordy)) < MAX_CHARACTERS) == (True, 60, True)
    path = call("history", id="ann", limit=2)
    assert ([each["position"][1] for each in path["waypoints"]], path["distance_m"], path["truncated"]) == (
        [9, 4],
        5,
        True,
    )


def test_each_reading_tool_gives_what_the_world_holds(call, dock):
    assert dock.name in [each["name"] for each in call("list_worlds", after=dock.name[:-1])["worlds"]]
    assert {"label": "pallet", "present": 60} in call("describe_world")["counts"]
    assert call("distance", a="ann", b="exit-1", at=NOON)["distance_m"] == 9
    assert call("find", id="ann")["entities"][0]["status"] == "present"
    checked = call("check")
    assert (checked["violations"], checked["unknown"][0]["entities"], checked["rules_checked"]) == ([], ["ann"], 1)
    assert call("incidents")["total"] == 0
    assert call("changes", start=NOON, end="2026-03-01T12:00:05Z")["moved"][0]["distance"] == 5
    assert "exit-1" in call("fact_sheet", question="What is by the exit?")["facts"]
    within = {"op": "within", "metres": 3, "of": {"ids": ["exit-1"]}}
    assert (
        call("run_plan", plan={"question": {"op": "count", "select": {"labels": ["pallet"], "where": [within]}}})[
            "answer"
        ]
        == 3
    )
    assert "keep: 3 m" in call("propose_rules", text="People must keep 3 m from forklifts.")["yaml"]
    rows = call("cypher", query="MATCH (e:Entity {world: $world}) RETURN e.id AS id ORDER BY id", limit=1)
    assert (rows["rows"], rows["truncated"]) == ([{"id": "ann"}], True)


def test_an_error_tells_the_agent_what_to_change(call):
    assert "exit-1" in call("distance", a="exit1", b="p1")
    assert "question.count.select: Field required" in call("run_plan", plan={"question": {"op": "count"}})
    assert "no writing" in call("cypher", query="MATCH (e:Entity {world: $world}) DETACH DELETE e")


def test_a_distance_on_a_web_page_is_not_named_in_metres(call, world):
    measured = call("distance", a="a", b="b", world=two_buttons(world).name)
    assert (measured["distance_px"], "distance_m" in measured) == (60, False)
