"""Neo4j Browser with our guide and style, in headless Chromium; and the procedures that give it nodes and paths."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from graph_service import NotFound
from graph_service.database import library
from graph_service.database.connection import call
from graph_service.database.embedded import EmbeddedServer
from graph_service.database.embedded.guide import slides
from tests.chromium import chromium_context

ROOT = Path(__file__).parents[2]
START = 1_772_528_400
QUERIES = [query for slide in slides() for query in slide.queries.values()]


@pytest.fixture(scope="module")
def dock(new_world, table):
    """It has something to show for every query in the guide."""
    world = new_world()
    layout = [
        {"id": "a-pallet", "label": "pallet", "x": 0, "y": 0, "length": 1, "width": 1, "height": 0.2},
        {"id": "box", "label": "box", "x": 0, "y": 0, "z": 0.4, "length": 0.4, "width": 0.4, "height": 0.4},
        {"id": "exit", "label": "door", "x": 1.5, "y": 0},
        {"id": "far", "label": "rack", "x": 0, "y": 9},
    ]
    seen = [{"id": id_, "label": "person", "x": 20, "y": 0, "time": START + s} for id_, s in (("p1", 0), ("p2", 90))]
    world.load(table(layout), table(seen))
    world.relabel("exit", "exit")
    world.add_zones([{"name": "gate", "polygon": [[-2, -2], [2, -2], [2, 2], [-2, 2]]}])
    world.add_rules([{"name": "clear", "every": "pallet", "must": {"keep": "2 m", "from": "exit"}}], since=START)
    world.ask("How far is a-pallet from far?")
    return world


def called(database, name, **arguments):
    columns = [column.name for column in library.procedures()[name].columns]
    return [dict(zip(columns, row, strict=True)) for row in call(database, name, **arguments)]


def links(paths):
    return {(path.start_node["id"], *(each.type for each in path), path.end_node["id"]) for path in paths}


def test_around_gives_the_nodes_of_near_with_the_edges_among_them(database, dock):
    rows = called(database, "around", world=dock.name, id="a-pallet", radius=3.0)
    assert [(row["node"]["id"], row["distance"]) for row in rows] == [("a-pallet", 0), ("box", 0), ("exit", 1)]
    found = links(path for row in rows for path in row["paths"])
    assert ("box", "ON", "a-pallet") in found
    assert not any("far" in link for link in found)
    past = called(database, "around", world=dock.name, id="a-pallet", radius=3.0, at=START, label="exit")
    assert [(row["node"]["id"], row["paths"]) for row in past] == [("a-pallet", []), ("exit", [])]


def test_findings_incidents_and_provenance_lead_to_their_things(database, dock):
    [finding], [incident] = (called(database, name, world=dock.name) for name in ("findings", "incidents"))
    assert (finding["rule"]["name"], finding["outcome"]) == ("clear", "violated")
    for row in (finding, incident):
        assert links(row["paths"]) == {(None, "BREAKS", "INVOLVES", id_) for id_ in ("a-pallet", "exit")}
    paths = [row["path"] for row in called(database, "provenance", world=dock.name, id="exit")]
    assert links(paths) == {(None, "SAW", "OF", "exit"), (None, "CORRECTS", "exit")}
    with pytest.raises(NotFound, match='Did you mean "exit"'):
        called(database, "provenance", world=dock.name, id="exitt")


def test_the_manual_has_every_query_of_the_guide():
    page = (ROOT / "docs" / "browser.md").read_text(encoding="utf-8")
    assert [query for query in QUERIES if query not in page] == []


@pytest.mark.embedded
def test_each_query_of_the_guide_about_a_world_finds_something(database, dock):
    chosen = {"world": dock.name, "id": "a-pallet"}
    about_it = [query for query in QUERIES if "$world" in query]
    assert [query for query in about_it if not database.run_own_cypher(query, chosen, may_write=False)] == []


@pytest.mark.embedded
def test_the_py2neo_example_reads_nodes(dock, environment):
    command = [sys.executable, ROOT / "examples" / "py2neo_client.py", dock.name, "a-pallet"]
    shown = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True).stdout
    assert shown.splitlines()[-1] == "exit (exit) is 1.00 m away"


@pytest.mark.embedded
def test_serving_the_guide_leaves_the_data_behind_the_login(settings, database):
    origin = EmbeddedServer(settings).ensure_running().browser.partition("/browser/")[0]
    with httpx.Client(base_url=origin, trust_env=False, timeout=60) as client:
        assert "<slide" in client.get("/groundgraph/guide.html").text
        assert client.post("/db/neo4j/tx/commit", json={"statements": []}).status_code == 401


@pytest.mark.embedded
def test_browser_opens_with_the_guide_whose_every_query_runs_and_contacts_nobody_else(dock, groundgraph):
    opened = json.loads(groundgraph("browser", "--no-open", "--world", dock.name, "--json").stdout)
    with chromium_context(reduced_motion="reduce") as context:
        page, hosts = context.new_page(), set()
        page.route("**/*", lambda route: (hosts.add(urlsplit(route.request.url).hostname), route.continue_()))
        page.goto(opened["browser"])
        expect(page.get_by_test_id("username")).to_have_value(opened["username"])
        page.get_by_test_id("password").fill(Path(opened["password_file"]).read_text())
        page.get_by_test_id("connect").click()
        frames = page.get_by_test_id("frame")
        guide = frames.filter(has_text="guide.html")
        expect(guide).to_contain_text("Click a query")

        def run(ending):
            """What is in the editor, once that has come."""
            expect(page.locator("#monaco-main-editor")).to_contain_text(ending)
            page.get_by_test_id("editor-Run").dispatch_event("click")

        def click_query(number):
            guide.locator("pre.runnable").nth(number).dispatch_event("click")

        run('"a-pallet"}')
        expect(page.get_by_text("Successfully set")).to_be_attached()
        choice, shown = guide.locator("pre.runnable").first.text_content(), []
        for slide in slides():
            guide.get_by_test_id("nextSlide").first.dispatch_event("click")
            expect(guide.locator("h3")).to_have_text(slide.title)
            shown += guide.locator("pre.runnable").all_text_contents()
            if slide.title == "Rules":
                click_query(1)
                run("ground.findings")
                incident_in_our_style = page.locator("circle.b-outline[fill='#dc2626']")
                expect(incident_in_our_style).to_have_count(1)
                frames.filter(has=incident_in_our_style).get_by_title("Close").first.dispatch_event("click")
        assert shown == QUERIES

        # As one script, since Browser takes a second or two to draw each result.
        page.locator("#monaco-main-editor").click()
        page.keyboard.insert_text(";\n".join([*shown, choice]))
        page.get_by_test_id("editor-Run").dispatch_event("click")
        statuses = page.get_by_test_id("multi-statement-list-icon")
        expect(statuses).to_have_count(len(shown) + 1)
        for number in range(len(shown) + 1):
            expect(statuses.nth(number)).to_have_attribute("title", "Status: success")
        assert hosts == {"127.0.0.1"}
