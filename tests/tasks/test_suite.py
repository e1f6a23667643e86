import json
import re

import numpy as np
import pytest
from pytest import approx
from shapely import LineString, MultiPoint, Point

from graph_service import BadInput, Models, World
from graph_service.tasks.suite import running
from graph_service.tasks.suite.generating import MOST_QUESTIONS, generate


def test_a_seed_fixes_the_suite_and_no_question_comes_twice():
    assert generate(5, 8) == generate(5, 8) != generate(6, 8)
    assert len({line["question"] for line in generate(5, MOST_QUESTIONS).lines}) == 4 * MOST_QUESTIONS


@pytest.mark.parametrize("seed", range(5))
def test_the_answers_that_take_code_agree_with_shapely_and_complex_numbers(seed):
    suite = generate(seed, 8)
    things = {each.id: each for each in suite.things}
    for line in (each for each in suite.lines if each["needs_code"]):
        question, named = line["question"], [things[id] for id in re.findall(r"[a-z]+-\d", line["question"])]
        points, stated = [(each.x, each.y) for each in named], re.search(r"\((\S+), (\S+)\)", question)
        origin, turn = complex(*points[0]), np.exp(1j * np.radians(named[0].facing_deg))
        if "frame" in question:
            z = (
                origin + turn * complex(*map(float, stated.groups()))
                if stated
                else (complex(*points[1]) - origin) / turn
            )
            nearest = min(suite.things, key=lambda each: abs(complex(each.x, each.y) - z)).id
            expected = nearest if "scanner" in question else z.real if "x coordinate" in question else z.imag
        elif "centroid" in question:
            group = [(each.x, each.y) for each in suite.things if f"all {each.label}s" in question]
            expected = MultiPoint(group).centroid.distance(Point(points[0]))
        elif "endless" in question:
            expected = 2 * MultiPoint(points).convex_hull.area / LineString(points[1:]).length
        else:
            expected = MultiPoint(points).convex_hull.area if "triangle" in question else LineString(points).length
        assert line["answer"] == approx(expected, abs=1e-3)


def test_the_parser_gets_all_that_a_plan_can_say_and_no_world_is_left(database, monkeypatch):
    made, fill = [], running._fill
    monkeypatch.setattr(running, "_fill", lambda *given: made.extend(given[2:]) or fill(*given))
    graded = Models(database).evaluate(1, questions=8)
    assert [each.score for each in graded if not each.line["needs_code"]] == [1] * 18
    assert [each.line for each in graded if each.score < 1 and each.answer.confidence > 0.6] == []
    assert [World(name, database).exists() for name in made] == [False, False]
    for options in ({"questions": 0}, {"tier": "fast"}, {"tier": "fast", "model": "openai/a"}):
        with pytest.raises(BadInput):
            Models(database).evaluate(**options)


def test_the_command_reports_by_category(groundgraph):
    by_kind = json.loads(groundgraph("eval", "--seed", 2, "--questions", 1, "--json").stdout)["by_kind"]
    assert {each["name"]: each["accuracy"] for each in by_kind} == {
        "coordinate transforms": 0, "relative direction": 1, "page layout": 1, "tool use": 0,
    }  # fmt: skip
