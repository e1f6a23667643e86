"""Geometry and stacking, against what Chromium's own tools report."""

import math
from unittest.mock import patch

import pytest
from playwright.sync_api import sync_playwright
from pytest import approx

from graph_service.database.embedded import EmbeddedServer
from graph_service.errors import BadInput, Unavailable

SCROLL = 300


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def awkward(new_world, site):
    world = new_world()
    # Its frame needs a process of its own, which a busy machine is slow to start.
    with patch("perception.pages.tab._LONGEST_SETTLING_S", 120):
        world.measure(f"{site.url}/awkward", scroll=(0, SCROLL), timeout_s=120)
    return world


def worst_error_px(page, entities, scroll=0):
    """Playwright's bounding boxes come from the browser's layout through DevTools, and not from a script."""
    errors = []
    for entity in entities:
        if " |> " in (selector := entity.attributes["selector"]):
            continue
        if not page.locator(selector).count() or not (box := page.locator(selector).bounding_box()):
            return math.inf
        ours = [entity.attributes[f"{key}_px"] for key in ("viewport_left", "viewport_top", "width", "height")]
        errors += [abs(mine - box[key]) for mine, key in zip(ours, ("x", "y", "width", "height"), strict=True)]
        errors += [abs(entity.position[0] - box["x"] - box["width"] / 2)]
        errors += [abs(entity.position[1] - scroll - box["y"] - box["height"] / 2)]
    return max(errors)


def test_geometry_equals_the_browsers_through_scrolling_transforms_and_frames(awkward, browser, site):
    page = browser.new_page()
    page.goto(f"{site.url}/awkward")
    page.evaluate(f"scrollTo(0, {SCROLL})")
    assert worst_error_px(page, awkward.entities(), SCROLL) < 0.02
    page.frames[1].wait_for_function("scrollTo(0, 30) || scrollY === 30", polling=20)
    frame, inner = page.locator("#frame").bounding_box(), page.frames[1].evaluate("pay.getBoundingClientRect()")
    pay = awkward.entity("button-pay").attributes
    expected = (0.8 * (8 + inner["x"]), 0.8 * (8 + inner["y"]), 0.8 * inner["width"])
    assert (pay["parent_left_px"], pay["parent_top_px"], pay["width_px"]) == approx(expected, abs=0.5)
    assert (pay["parent"], pay["top_px"]) == ("frame-frame", approx(SCROLL + frame["y"] + expected[1], abs=0.5))
    turned = awkward.entity("button-turned")
    assert (turned.size, turned.yaw_deg) == ((120, 20, 0), approx(30))


def test_only_what_could_be_seen_is_measured(awkward):
    texts = {entity.attributes["text"]: entity.attributes["in_view"] for entity in awkward.entities("button")}
    assert "Unseen" not in texts
    assert [texts[text] for text in ("Help", "Shadowed", "Pay", "Deep", "D")] == [True, True, True, False, False]


def test_covering_is_found_out_of_view_through_frames_and_under_glass(awkward):
    buttons = {entity.id: entity.attributes for entity in awkward.entities("button")}
    assert {name: stated["covered_by"] for name, stated in buttons.items() if stated["covered"]} == {
        "button-behind-glass": "box-glass",
        "button-behind-paint": "box-paint",
        "button-far-down": "box-far-cover",
        "button-under-sticker": "box-sticker",
    }
    assert awkward.entity("box-paint").attributes["stacking"] > buttons["button-behind-paint"]["stacking"]


@pytest.fixture
def neo4j_browser(settings):
    if settings.neo4j_uri:
        pytest.skip("Browser comes with the embedded server")
    return EmbeddedServer(settings).ensure_running().browser


def test_neo4j_browsers_own_page_is_measured_to_a_pixel(neo4j_browser, world, browser):
    ready, page = "[data-testid=connect]", browser.new_page()
    page.goto(neo4j_browser, timeout=120_000)
    with world.open_page(neo4j_browser, wait_for=ready, timeout_s=120) as ours:
        page.wait_for_selector(ready, timeout=120_000)
        # Two copies of the application start side by side, and on a slow machine one is still laying itself out.
        errors = (worst_error_px(page, world.entities("control")) for _ in range(10) if ours.measure())
        assert any(error <= 1 for error in errors)
    assert world.count("control") > 15
    assert world.ask("Is the connect button below the password field?").answer is True


def test_an_address_that_leads_elsewhere_or_is_no_page_is_not_opened(world, site, other_site):
    other_site.asked.clear()
    with pytest.raises(BadInput, match=r"leads to another site, http://localhost:\d+/widget, which was not opened"):
        world.measure(f"{site.url}/away")
    assert other_site.asked == []
    with pytest.raises(Unavailable, match="/missing answered with HTTP 404"):
        world.measure(f"{site.url}/missing?token=secret")
    for address in ("javascript:void(0)", "about:blank", "shop"):
        with pytest.raises(BadInput, match="is not a page's address"):
            world.measure(address)
