"""The viewer, as people use it: in Chromium, 1024 px wide."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from graph_service import Competitions
from graph_service.database.embedded.guide import slides
from graph_service.tokens import Tokens
from tests.chromium import chromium_context
from tests.provenance.test_runs import QUICK, SCRIPT, script, shop
from tests.scene.pages import two_buttons

START = 1_772_528_400  # 09:00:00 UTC
CLEARANCE = {"name": "clearance", "every": "person", "must": {"keep": "3 m", "from": "forklift"}}
HATS = {"name": "hats", "every": "person", "must": {"have": {"hard_hat": True}}}


def box(id_, label, x, y, side=1, **more):
    return {"id": id_, "label": label, "x": x, "y": y, "length": side, "width": side, "height": 1, **more}


def frame(second, worker_x, **worn):
    """The forklift's side is at x = 1, and the worker walks along y = 0."""
    worker = {"id": "worker-1", "label": "worker", "x": worker_x, "y": 0, "z": 0.5, **worn}
    return [row | {"time": START + second} for row in (box("forklift-1", "forklift", 0, 0, side=2), worker)]


@pytest.fixture(scope="module")
def dock(new_world, table):
    """Only read. The worker is 1.5 m from the forklift at 09:00:02, and whether they wear a hat is never told."""
    world = new_world()
    layout = [
        box("pallet-1", "pallet", 0, 6, weight_kg=310),
        box("pallet-2", "pallet", 3, 6),
        box("drum-1", "drum", 10, 6, color="blue"),
        box("drum-2", "drum", 12, 6, color="red"),
    ]
    world.load(table(layout), table(row for second, x in enumerate((9, 6, 2.5, 6, 9)) for row in frame(second, x)))
    world.add_zones([{"name": "yard", "polygon": [[-2, -2], [13, -2], [13, 3], [-2, 3]]}])
    world.add_rules([CLEARANCE, HATS])
    # Neo4j plans each of these for seconds, which on a busy machine would use up the browser's patience.
    for at in (None, "2026-03-03T09:00:02Z"):
        world.at(at).check()
    return world


@pytest.fixture(scope="module")
def tab():
    options = {"viewport": {"width": 1024, "height": 700}, "locale": "en-GB", "timezone_id": "UTC"}
    with chromium_context(**options, reduced_motion="reduce") as context:
        yield context.new_page()


@pytest.fixture
def show(tab, service):
    """Opens a world. Afterwards, no script may have failed, and nothing may have been refused by the policy."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "console": lambda line: re.search("Security Policy|Trusted", line.text) and faults.append(line.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened(world, drawn=None, **address):
        tab.goto(f"{service.base_url}/?{urlencode({'world': world.name, **address})}")
        if drawn is not None:
            expect_drawn(tab, drawn)
        return tab

    yield opened
    tab.unroute_all(behavior="ignoreErrors")
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def expect_drawn(page, what):
    expect(page.locator(".picture")).to_have_attribute("data-drawn", what if hasattr(what, "match") else str(what))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def ask(page, question):
    page.get_by_label("Ask a question").fill(question)
    page.keyboard.press("Enter")


def label(page, text):
    return page.locator(".label", has_text=text)


def middle(locator):
    edges = locator.bounding_box()
    return edges["x"] + edges["width"] / 2, edges["y"] + edges["height"] / 2


def test_an_incident_leads_to_its_moment_with_the_gap_drawn_and_unknown_never_looks_safe(show, dock):
    page = show(dock, drawn=6)
    expect(label(page, "yard")).to_be_visible()
    expect(page.locator(".verdict.unknown")).to_contain_text("Cannot tell: 1 unknown")
    expect(page.locator(".label.unknown")).to_have_text("? worker-1")

    page.get_by_label("Incidents").get_by_role("button", name="clearance").click()
    expect(page.locator(".timeline time")).to_contain_text("09:00:02")
    expect(page.locator(".label.measure.violated")).to_have_text("1.5 m")
    expect(page.locator(".gap.violated")).to_have_count(1)
    expect(page.locator(".verdict.violated")).to_contain_text("1 violation, 1 unknown")

    page.get_by_label("Time shown").press("Home")
    expect(page.locator(".timeline time")).to_contain_text("09:00:00")
    expect(page.locator(".gap.violated")).to_have_count(0)
    press(page, "Play")
    expect(page.get_by_role("button", name="Newest")).to_have_attribute("aria-pressed", "true")

    press(page, "Near misses")
    expect(page.locator(".note")).to_contain_text("1 near miss in")
    expect(page.locator(".heat ellipse")).to_have_count(1)


def test_a_web_page_is_drawn_with_its_top_at_the_top(show, world):
    page = show(two_buttons(world), drawn=2, thing="a")
    x, y = middle(page.locator(".outline.selected"))
    page.mouse.click(x, 2 * middle(page.locator(".picture"))[1] - y)
    expect(page).to_have_url(re.compile("thing=b"))
    assert y < page.viewport_size["height"] / 3


@pytest.mark.parametrize("view", ["plan", "3d"])
def test_a_click_on_a_thing_shows_its_attributes_neighbours_and_history(show, dock, view):
    page = show(dock, drawn=6, thing="pallet-1", view=view)
    place = middle(page.locator(".outline.selected"))
    press(page, "← All things")
    page.mouse.click(*place)
    expect(page.get_by_label("Attributes")).to_contain_text("weight_kg310")
    expect(page.get_by_label("Neighbours").get_by_role("button").first).to_have_text("pallet-2 pallet2 m")
    page.get_by_label("Neighbours").get_by_role("button", name="worker-1").click()
    expect(page.get_by_label("History")).to_contain_text("13 m in 5 sightings")
    expect(page.locator(".trail")).to_have_count(1)


def test_by_keyboard_alone_an_answer_lights_up_its_evidence_and_asks_back(show, dock):
    page = show(dock, drawn=6)
    page.keyboard.press("/")
    page.keyboard.insert_text("How far is pallet-1 from pallet-2?")
    page.keyboard.press("Enter")
    expect(page.locator(".badges li")).to_have_text(["computed", "confidence 100%", "$0"])
    expect(page.locator(".label.answer")).to_have_text(["2 m", "pallet-1", "pallet-2"])

    ask(page, "Where is the drum?")
    page.get_by_role("button", name="the red one").press("Enter")
    expect(page.locator(".label.tag.answer")).to_have_text(["drum-2"])

    page.get_by_role("button", name="Things").press("Enter")
    page.get_by_label("Find a thing").fill("forkl")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="← All things")).to_be_focused()
    scale = page.locator(".scale").inner_text()
    for key in "---":
        page.locator(".picture").press(key)
    expect(page.locator(".scale")).not_to_have_text(scale)


def test_movement_and_incidents_arrive_by_themselves_and_a_lost_service_is_not_safe(show, world, table):
    world.add_rules([CLEARANCE])
    world.load(table(frame(0, 9)))
    page = show(world, drawn=2, view="plan")
    expect(page.locator(".verdict.kept")).to_be_visible()
    page.route("**/graphql", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator(".verdict.unknown")).to_be_visible()
    page.unroute("**/graphql")

    world.load(table(frame(1, 3)))
    expect(page.locator(".label.measure.violated")).to_have_text("2 m")
    expect(page.get_by_label("Incidents")).to_contain_text("open")


def test_a_read_that_was_refused_is_tried_again(show, dock, tab):
    refusals = [429]

    def answer(route):
        is_refused = refusals and "newestIncidents" in route.request.post_data
        route.fulfill(status=refusals.pop(), body="Too many.") if is_refused else route.continue_()

    tab.route("**/graphql", answer)
    show(dock, drawn=6)
    assert refusals == []


def test_an_empty_world_takes_a_dropped_file_and_two_scans_are_compared(show, world):
    page = show(world)
    expect(page.locator(".welcome")).to_contain_text("There is nothing in")

    def drop(text, complete=False):
        script = "text => { const sent = new DataTransfer(); sent.items.add(new File([text], 'a.csv')); return sent }"
        files = page.evaluate_handle(script, text)
        # As in a browser, it is dropped only once the page has accepted the drag.
        drag = "new DragEvent('dragover', { dataTransfer, cancelable: true })"
        page.wait_for_function(f"dataTransfer => !dispatchEvent({drag})", arg=files)
        page.dispatch_event("main", "drop", {"dataTransfer": files})
        page.get_by_label("This scan saw everything").set_checked(complete)
        press(page, "Load")

    drop("id,label,x,y\nchair-1,chair,one,0\n")
    expect(page.get_by_role("alert")).to_contain_text("a.csv, row 2")
    press(page, "Cancel")
    drop("id,label,x,y\nchair-1,chair,0,0\nlamp-1,lamp,4,4\n")
    expect(page.get_by_role("dialog")).to_contain_text("Loaded 2 rows of 2 things")
    press(page, "Done")
    expect_drawn(page, 2)
    drop("id,label,x,y\nchair-1,chair,3,0\ndesk-1,desk,1,3\n", complete=True)
    press(page, "Done")

    press(page, "Changes")
    press(page, "Compare")
    for kind, listed in (("Added", "desk-1 desk"), ("Removed", "lamp-1 lamp"), ("Moved", "chair-1 chair3 m")):
        expect(page.get_by_label(kind, exact=True).get_by_role("button")).to_have_text([listed])
    expect(page.locator(".move, .gone, .outline.added")).to_have_count(3)


def test_a_zone_is_drawn_a_rule_is_mended_in_place_and_a_label_is_corrected(show, world, table):
    world.load(table([box("a", "pallet", 0, 0), box("b", "crate", 10, 6)]))
    world.add_zones([{"name": "gate", "polygon": [[8, 4], [9, 4], [9, 5]], "z": [0, 2.4]}])
    world.add_rules([{"name": "low", "every": "crate", "must": {"height_under": "4 m"}}], since="2026-03-03T09:00:00Z")
    page = show(world, drawn=2, view="plan", thing="a")
    x, y = middle(page.locator(".outline.selected"))
    press(page, "Draw a zone")
    for dx, dy in ((-35, 35), (50, 35), (50, -50), (-35, -50)):
        page.mouse.click(x + dx, y + dy)
    page.get_by_label("Name of the zone").fill("gate")
    page.keyboard.press("Enter")
    expect(page.get_by_label("New zone")).to_have_count(0)
    expect(label(page, "gate")).to_be_visible()
    assert [(zone.z_low, zone.z_high) for zone in world.zones()] == [(0, 2.4)]
    assert [member.id for member in world.in_zone("gate")] == ["a"]

    press(page, "Rules")
    press(page, "Edit low")
    editor = page.get_by_label("Rule", exact=True)
    editor.fill(editor.input_value().replace("4 m", "5 m"))
    press(page, "Save")
    expect(editor).to_have_count(0)
    assert [(rule.version, rule.since.timestamp()) for rule in world.rules()] == [(2, START)]

    press(page, "New rule")
    editor.fill("name: low")
    expect(page.get_by_role("button", name="Replace it")).to_be_visible()
    for text, error, line in (
        ("name: clear\nevery: pallet\nmust: {stay_outside: gaet}", 'Did you mean "gate"', "must: {stay_outside: gaet}"),
        ("name: clear\nevery: a: b\nmust: {stay_outside: gate}", "not valid YAML", "every: a: b"),
    ):
        editor.fill(text)
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text(error)
        expect(page.locator(".faulty")).to_have_text(line)
    editor.fill("name: clear\nevery: pallet\nmust: {stay_outside: gate}")
    press(page, "Save")
    expect(page.locator(".label.violated")).to_have_text("! pallet a")

    press(page, "Things")
    press(page, "Correct the label")
    page.get_by_label("Label", exact=True).fill("bollard")
    page.keyboard.press("Enter")
    expect(page.locator(".label.selected")).to_have_text("bollard a")
    assert (world.entity("a").label, world.check().violations) == ("bollard", [])


def test_markup_in_a_label_shows_as_text(show, service, world, table):
    markup = "<img src=x onerror=alert(1)>"
    world.load(table([box(f"{markup}1", markup, 0, 0, note=markup)]))
    world.add_zones([{"name": markup, "polygon": [[2, 2], [6, 2], [6, 6]]}])
    page = show(world, drawn=1, thing=f"{markup}1")
    expect(page.get_by_label("Attributes")).to_contain_text(markup)
    expect(page.locator(".label")).to_have_text([f"{markup}1", markup])
    ask(page, f"Where is {markup}?")
    expect(page.locator(".badges")).to_be_visible()
    expect(page.get_by_label("Answer", exact=True)).to_contain_text(markup)
    assert page.locator("img[src=x]").count() == 0
    assert "require-trusted-types-for 'script'" in service.get("/").headers["content-security-policy"]


def test_of_a_large_site_only_a_summary_and_then_what_is_in_view_is_fetched(show, world, table):
    world.load(table({"id": f"p{i}", "label": "post", "x": i % 72 * 12, "y": i // 72 * 12} for i in range(72 * 72)))
    page = show(world, drawn="crowding", view="plan")
    press(page, "Things")
    page.get_by_label("Find a thing").fill("p2600")
    page.keyboard.press("Enter")
    expect(page.locator(".label.selected")).to_have_text("post p2600")
    expect_drawn(page, re.compile(r"^\d$"))


def test_a_run_shows_its_leak_its_scores_and_a_repair_under_the_attempt_that_failed(show, world, database, tmp_path):
    data = shop(tmp_path, seed=0, leaky=True)
    Competitions(database).run(data, tmp_path / "out.csv", script=script(tmp_path, SCRIPT), **QUICK)
    page = show(world)
    press(page, "ML runs")
    page.get_by_label("Runs", exact=True).get_by_role("button", name=data.name).click()
    expect(page.locator(".run h2")).to_contain_text(data.name)
    expect(page.get_by_label("Leak findings")).to_contain_text("refunda leak")
    expect(page.locator(".chart .failed, .chart .scored")).to_have_count(2)
    page.locator(".tree .tree button").click()
    expect(page.locator(".code ins")).to_have_text(["+import statistics"])
    page.locator(".tree button").first.click()
    expect(page.get_by_role("alert")).to_contain_text("statistics")

    newest_run = slides()[-1].queries["How the newest machine-learning run went"]
    assert database.run_own_cypher(newest_run, {}, may_write=False)


def test_signing_in_shows_what_the_token_allows_until_it_is_revoked(show, tab, dock, guarded, new_token, database):
    def sign_in(secret):
        tab.get_by_label("Token").fill(secret)
        press(tab, "Sign in")

    name, reader = new_token(worlds=[dock.name])
    tab.goto(f"{guarded.base_url}/")
    sign_in("gg_wrong")
    expect(tab.get_by_role("alert")).to_contain_text("unknown, revoked or expired")
    sign_in(reader)
    expect_drawn(tab, 6)
    press(tab, "Rules")
    expect(tab.get_by_text("Read only")).to_be_visible()
    expect(tab.locator(".card")).to_have_count(2)
    editing = tab.get_by_role(
        "button", name=re.compile("Load a file|Draw a zone|New rule|Edit hats|Remove yard|ML runs")
    )
    expect(editing).to_have_count(0)

    Tokens(database).revoke(name)
    expect(tab.get_by_role("alert")).to_contain_text("has been revoked")
    sign_in(new_token(write=True)[1])
    press(tab, "Rules")
    expect(editing).to_have_count(6)
    press(tab, "Sign out")
    expect(tab.get_by_label("Token")).to_be_visible()
