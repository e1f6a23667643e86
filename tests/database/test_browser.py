"""Neo4j Browser, in headless Chromium."""

import os
import shutil
from collections.abc import Iterator
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, expect, sync_playwright

from graph_service.database.embedded import Address, EmbeddedServer

PATIENCE_MS = 60_000


@pytest.fixture
def page() -> Iterator[Page]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install Chromium, so that `chromium` is on PATH")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=chromium, args=[only_loopback]).new_page()
        page.set_default_timeout(PATIENCE_MS)
        yield page


def log_in(page: Page, address: Address) -> None:
    page.goto(address.browser)
    expect(page.get_by_test_id("boltaddress")).to_have_value(urlsplit(address.bolt).netloc, timeout=PATIENCE_MS)
    expect(page.get_by_test_id("username")).to_have_value(address.username, timeout=PATIENCE_MS)
    page.get_by_test_id("password").fill(address.password_file.read_text())
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").first.wait_for()


def run(page: Page, query: str) -> None:
    page.locator("#monaco-main-editor").click()
    page.keyboard.insert_text(query)
    page.get_by_test_id("editor-Run").click()


def test_browser_calls_near_by_name_and_contacts_nobody_else(settings, world, page):
    world.observe(
        [
            {"id": "exit", "label": "exit", "x": 0, "y": 0},
            {"id": "rack", "label": "rack", "x": 6.5, "y": 0, "length": 12},
            {"id": "close", "label": "pallet", "x": 0, "y": 2},
            {"id": "far", "label": "pallet", "x": 0, "y": 4},
        ]
    )
    hosts = set()
    page.route("**/*", lambda route: (hosts.add(urlsplit(route.request.url).hostname), route.continue_()))

    log_in(page, EmbeddedServer(settings).ensure_running())
    run(page, f"CALL ground.near('{world.name}', 'exit', 3)")

    cells = page.get_by_test_id("frame").first.locator("td[role=cell]")
    expect(cells).to_have_text(['"rack"', '"rack"', "0.5", '"close"', '"pallet"', "2.0"], timeout=PATIENCE_MS)
    assert hosts == {"127.0.0.1"}
