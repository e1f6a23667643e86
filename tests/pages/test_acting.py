"""Clicks and drags that check themselves. The tests share one open page, and each has its own elements."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_service.errors import BadInput
from perception.pages.sites import Sites, shown


@pytest.fixture(scope="module")
def board(new_world):
    return new_world()


@pytest.fixture(scope="module")
def page(board, site):
    with board.open_page(f"{site.url}/board", timeout_s=120) as opened:
        yield opened


def clicks(board):
    return board.entity("paragraph-log").attributes["text"].split()[1:]


def test_a_drag_that_snaps_elsewhere_is_caught_and_recorded(page, board):
    acted = page.drag("the snapping card", to=(270, 120), attempts=5)
    assert not acted.succeeded
    assert [(each.expected, each.actual, each.deviation_px) for each in acted.attempts] == [
        ((270, 120), (240, 120), 30), ((270, 120), (340, 120), 70), ((270, 120), (240, 120), 30),
    ]  # fmt: skip
    assert "snaps" in acted.reason
    assert board.entity("box-snapping").position == (240, 120, 0)
    assert board.attempts(limit=3) == acted.attempts[::-1]
    assert acted.attempts[0].screenshot.startswith(b"\xff\xd8")
    assert board.actions(limit=1)[0].kind == "missed drag"


def test_a_drag_that_falls_short_is_aimed_again(page):
    acted = page.drag("Lagging", by=(200, 50))
    assert acted.succeeded
    assert [(each.actual, each.hit) for each in acted.attempts] == [((230, 260), False), ((240, 270), True)]


def test_a_drop_that_is_refused_is_not_tried_somewhere_else(page):
    acted = page.drag("the veil", by=(100, 0))
    assert [(each.hit, each.deviation_px) for each in acted.attempts] == [(False, 100)]


def test_a_model_says_what_the_words_mean_where_computing_cannot(page, board, scripted_model, monkeypatch):
    with pytest.raises(BadInput, match=r'Cannot find "the draggable gizmo".*Nothing was done'):
        page.drag("the draggable gizmo", onto="the bin")
    monkeypatch.setattr(board.database, "settings", replace(board.database.settings, fast_model="openai/anything"))
    with pytest.raises(BadInput, match="It is not clear"):
        page.click("the link")
    scripted_model.script.append({"element": "box-native"})
    acted = page.drag("the draggable gizmo", onto="the bin", expect="Is Native inside the bin?")
    assert (acted.succeeded, [each.reasoned_by for each in acted.attempts], acted.tokens) == (True, ["model"], 107)


def test_a_button_that_moves_is_found_again_and_a_covered_one_is_never_pressed(page, board):
    acted = page.click("the shy button")
    assert (acted.succeeded, [each.deviation_px for each in acted.attempts]) == (True, [300, 0])
    acted = page.click("the blocked button", attempts=2)
    assert (acted.succeeded, acted.reason, len(acted.attempts)) == (False, "It is covered by box-veil.", 2)
    assert clicks(board) == ["shy"]


def test_a_button_that_takes_no_pointer_is_not_clickable(page, board):
    acted = page.click("the dead button", attempts=1)
    assert (acted.succeeded, acted.attempts[0].pressed) == (False, False)
    assert [board.ask(f"Is the {name} button clickable?").answer for name in ("dead", "asleep")] == [False, False]


def test_a_click_never_opens_another_site(page, site, other_site):
    other_site.asked.clear()
    for link in ("leave", "bounce", "popup"):
        acted = page.click(f"the {link} link")
        assert (acted.succeeded, acted.refused, acted.url) == (False, [f"{site.other}/widget"], f"{site.url}/board")
    assert other_site.asked == []


def test_the_command_scrolls_to_a_link_and_follows_it_within_the_site(world, site, groundgraph, tmp_path):
    options = ("--expect", "Is there a buy button?", "--screenshots", tmp_path, "--world", world.name, "--json")
    acted = json.loads(groundgraph("click", f"{site.url}/board", "the shop link", "--timeout", 120, *options).stdout)
    assert (acted["succeeded"], acted["url"]) == (True, f"{site.url}/shop")
    assert [str(file) for file in tmp_path.iterdir()] == [acted["attempts"][0]["screenshot"]]
    assert world.entity("link-shop").status == "absent"


@given(st.from_regex(r"[a-z0-9]{1,8}", fullmatch=True), st.sampled_from([".", "@", "\\@", ":80@", "-"]))
def test_a_name_that_only_holds_the_sites_is_another_site(word, joint):
    sites = Sites(["http://shop.test/a"])
    assert sites.allow(f"https://www.shop.test/{word}")
    assert not sites.allow(f"http://shop.test{joint}{word}.invalid/")
    assert shown(f"http://me:{word}@shop.test/a?key={word}#{word}") == "http://shop.test/a"
