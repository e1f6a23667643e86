"""Words, rules and units in a page's world."""

import json

import pytest

from graph_service.errors import BadInput


@pytest.fixture(scope="module")
def shop(new_world, site, groundgraph):
    world = new_world()
    done = groundgraph("measure", f"{site.url}/shop?session=secret", "--timeout", 120, "--world", world.name, "--json")
    assert json.loads(done.stdout)["entities"] == world.count() == 19
    return world


FOUND = {
    "the submit button at the lower right": "button-third",
    "the submit button on the left": "button-first",
    "the top right submit button": "button-second",
    "the button at the bottom of the form": "button-third",
    "the link below the heading": "link-terms-of-use",
    "the link below the privacy link": None,
    "the second link below the heading": "link-privacy",
    "the link to the right of the back link": "link-all",
    "the link just below the heading": "link-terms-of-use",
    "the last button": "button-next-page",
    "the next button": "button-next-page",
    "the add to cart button": "button-add-to-cart",
    "the button labelled add to cart": "button-add-to-cart",
    "delete": "button-delete",
    '"Buy now"': "button-buy-now",
    "the 42 button": "button-42",
    "the red button": "button-delete",
    "the button next to button-delete": "button-42",
    "the email field": "text-box-email",
    "the cookie banner": "box-1",
    "the refund button": None,
    "the save button": None,
    "the don't save button": "button-don-t-save",
}
ANSWERED = {
    "Is the buy button covered?": True,
    "Is the delete button covered?": False,
    "Is the buy now button covered by the cookie banner?": True,
    "What covers the buy button?": ["box-1"],
    "Which buttons are covered?": ["button-buy-now"],
    "Is the next page button visible?": False,
    "Is the 42 button disabled?": True,
    "List all links": ["link-all", "link-back", "link-privacy", "link-terms-of-use"],
    "How many submit buttons are there?": 3,
    "How many buttons are in the form?": 3,
    "How many links are above the heading?": 2,
    "How many links are within 30 px of the heading?": 3,
    "How many buttons are wider than 90 px?": 7,
    "Is the heading above the delete button?": True,
    "Is the delete button to the right of the 42 button?": False,
    "Does the badge overlap the add to cart button?": True,
    "Does the delete button overlap the 42 button?": False,
    "Is the privacy link left-aligned with the heading?": True,
    "Is the privacy link right aligned with the heading?": False,
    "Is the add to cart button partly covered?": True,
    "How wide is the heading?": 300,
    "How tall is the heading, in pixels?": 40,
    "What is the text of the heading?": "Today only",
    "How far is the terms link from the heading?": 24,
}


def test_descriptions_find_their_elements(shop):
    answers = {words: shop.resolve(words) for words in FOUND}
    assert {words: answer.answer for words, answer in answers.items()} == FOUND
    assert [words for words, answer in answers.items() if answer.answer and answer.confidence < 0.8] == []
    assert shop.ask("the submit button at the lower right").answer == "button-third"


def test_questions_are_answered_from_the_layout(shop):
    answers = {question: shop.ask(question) for question in ANSWERED}
    assert {question: answer.answer for question, answer in answers.items()} == ANSWERED
    assert [question for question, answer in answers.items() if answer.confidence < 0.8] == []


def test_what_is_unclear_is_not_confident(shop):
    assert shop.resolve("the submit button").confidence < 0.5
    assert (shop.ask("How many mugs are there?").answer, shop.ask("How many images are there?").answer) == (None, 0)
    partly = shop.ask("Is the add to cart button covered?")
    assert partly.answer is False
    assert "box-badge lies over about 20% of button-add-to-cart" in partly.evidence.measurements
    assert partly.confidence < 0.8


def test_pixels_are_never_called_metres(shop, world, groundgraph):
    answer = shop.ask("How far is the terms link from the heading?")
    assert (answer.text, answer.unit) == ("24 px", "px")
    sheet = shop.fact_sheet("How far is the terms link from the heading?").text
    assert "24.00 px from" in sheet
    assert " m " not in sheet + " ".join(answer.evidence.measurements)
    assert "Metres" not in sheet
    assert (
        groundgraph("distance", "link-terms-of-use", "heading-today-only", "--world", shop.name).stdout == "24.000 px\n"
    )
    world.observe([{"id": "a", "label": "box", "x": 0, "y": 0}, {"id": "b", "label": "door", "x": 1, "y": 0}])
    for asked, question, reason in [
        (shop, "How many links are within 3 m of the heading?", "measured in CSS pixels"),
        (shop, "How wide is the heading in feet?", "measured in CSS pixels"),
        (world, "How many boxes are within 30 px of the door?", "measured in metres"),
    ]:
        refusal = asked.ask(question)
        assert refusal.answer is None
        assert reason in refusal.text
    with pytest.raises(BadInput, match="measured in metres"):
        world.add_rules([{"name": "gap", "every": "box", "must": {"keep": "8 px", "from": "door"}}])


def test_a_page_and_a_place_never_share_a_world(shop, world, site, table):
    rows, before = [{"label": "box", "x": 0, "y": 0}], shop.sessions()
    for mix in (lambda: shop.load(table(rows)), lambda: shop.observe(rows), lambda: shop.move("link-all", 1, 1)):
        with pytest.raises(BadInput, match="is a web page, in CSS pixels"):
            mix()
    assert shop.sessions() == before
    with pytest.raises(BadInput, match='its unit is "px"'):
        world.load(table(shop.export()))
    world.observe(rows)
    with pytest.raises(BadInput, match="is a place, in metres"):
        world.measure(f"{site.url}/shop")


def test_rules_check_a_layout(shop):
    for must, message in [
        ({"keep": "1 m", "from": "button"}, "Give lengths in px"),
        ({"headroom": "2 m"}, "nothing on"),
    ]:
        with pytest.raises(BadInput, match=message):
            shop.add_rules([{"name": "wrong", "every": "button", "must": must}])
    shop.add_rules(
        [
            {"name": "spacing", "every": "button", "must": {"keep": "8 px", "from": "control"}},
            {"name": "reachable", "every": "control", "must": {"have": {"covered": False}}},
        ]
    )
    found = shop.check()
    assert {(each.rule, *each.entities): each.measured for each in found.violations if each.rule == "spacing"} == {
        ("spacing", "button-42", "button-delete"): 4
    }
    assert sorted(each.explanation for each in found.violations) == [
        "button-42 is 4.0 px from button-delete, and must keep 8 px.",
        "button-buy-now has covered true, and it must be false.",
    ]
    assert found.unknown == []


def test_text_stays_text_and_secrets_stay_out(shop):
    rows = list(shop.export())
    assert all(isinstance(row["text"], str) for row in rows)
    assert "secret" not in json.dumps(rows) + str(shop.sessions())
