import csv
import json
import re
from datetime import datetime
from html.parser import HTMLParser

import pytest

from graph_service import BadInput

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=HYPERLINK(1)"
# The clocks in Berlin go back on 25 October 2026, so this week has 169 hours.
WEEK = ("2026-10-19 00:00", "2026-10-26 00:00")


def near_miss(time, person, gap):
    start = datetime.fromisoformat(time).timestamp()
    lift = {"id": "lift-1", "label": "forklift", "x": 0, "y": 0, "length": 2, "width": 1, "height": 2}
    return [
        row | {"time": start + step / 2}
        for step, away in enumerate([2.5, gap, 2.5, 9, 9, 9, 9])
        for row in (lift, {"id": person, "label": "person", "x": 1 + away, "y": 0})
    ]


@pytest.fixture(scope="module")
def site(new_world, table):
    world = new_world()
    world.add_zones([{"name": MARKUP, "polygon": [[0, -5], [5, -5], [5, 5], [0, 5]]}])
    world.add_rules([{"name": "clearance", "every": "person", "must": {"keep": "3 m", "from": "forklift"}}])
    world.load(
        table(
            near_miss("2026-10-14T09:00:00+02:00", "ann", 2)
            + near_miss("2026-10-19T00:30:00+02:00", MARKUP, 0.4)
            + near_miss("2026-10-25T23:30:00+01:00", FORMULA, 1.5)
        )
    )
    return world


def test_the_figures_are_in_the_sites_time_zone(site, tmp_path):
    summary = site.report(tmp_path / "week.csv", *WEEK, timezone="Europe/Berlin")
    assert (summary.incidents, summary.incidents_before, summary.by_rule) == (2, 1, {"clearance": 2})
    assert summary.hours_not_monitored == pytest.approx(169 - 2 / 60)
    with (tmp_path / "week.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if (row["kind"], row["period"]) == ("incident", "this")]
    assert [(row["start"], row["hour"], row["vehicles"], row["worst"], row["entities"]) for row in rows] == [
        ("2026-10-19T00:30:00+02:00", "0", "lift-1", "0.4", f"{MARKUP}; lift-1"),
        ("2026-10-25T23:30:00+01:00", "23", "lift-1", "1.5", f"'{FORMULA}; lift-1"),
    ]


def test_the_page_is_whole_in_itself_and_shows_markup_as_text(site, tmp_path):
    site.report(tmp_path / "week.html", *WEEK, timezone="Europe/Berlin")
    tags, attributes, texts, parser = set(), set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, stated: (tags.add(tag), attributes.update(dict(stated)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "week.html").read_text(encoding="utf-8"))
    text = re.sub(r"\s+", " ", " ".join(texts))
    assert {"svg", "circle"} <= tags
    assert not tags & {"img", "script", "link"}
    assert not attributes & {"src", "href", "onerror"}
    for expected in (f"{MARKUP} 2 1", "lift-1 2 1", "0.40 m smallest gap", "not a certified safety function"):
        assert expected in text


def test_by_default_it_is_the_last_seven_days_of_the_worlds_clock(site, groundgraph, tmp_path):
    summary = json.loads(groundgraph("report", "--out", tmp_path / "r.html", "--world", site.name, "--json").stdout)
    assert (summary["start"], summary["end"]) == ("2026-10-18T22:31:00+00:00", "2026-10-25T22:31:00+00:00")


def test_a_world_with_no_rules_does_not_read_as_safe(world, tmp_path):
    world.observe([{"label": "person", "x": 0, "y": 0}])
    world.report(tmp_path / "r.html")
    assert "no rules, so nothing was checked" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_bad_period_or_file_is_refused(site, tmp_path):
    with pytest.raises(BadInput, match="must start before it ends"):
        site.report(tmp_path / "r.html", *reversed(WEEK), timezone="UTC")
    with pytest.raises(BadInput, match=r"\.html or \.csv"):
        site.report(tmp_path / "r.pdf")
