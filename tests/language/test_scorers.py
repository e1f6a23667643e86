import json

import pytest

from graph_service import BadInput
from graph_service.language.answer import Answer, Evidence
from graph_service.language.scorers import SCORERS, score
from tests.scene.rows import box


@pytest.mark.parametrize(
    ("scorer", "expected", "right", "wrong"),
    [
        ("exact", "Yes", [True, " yes."], ["yes, two", 1]),
        ("exact", ["a", "b"], [["b", "a"]], [["a"], "a"]),
        ("Fuzzy Match", "Exit 1 is blocked by a pallet", ["exit 1 is blocked by the pallet"],
         ["Exit 1 is not blocked by a pallet", "Exit 2 is blocked by a pallet"]),
        ("must include", ["pallet-1", "exit"], ["The exit has pallet-1."], ["The exit has pallet-12."]),
        ("must_exclude", ["safe"], ["It is unsafe."], ["It is safe."]),
        ("json", {"n": 2, "m": [1.0]}, ['{"m": [1.04], "n": 2}', {"n": 2.0, "m": [1]}],
         [{"n": 3, "m": [1]}, "{", {"n": 2}]),
        ("numerical", 100, [95, 105.0, "about 101 cm"], [94.9, "100 or 200", True]),
    ],
)  # fmt: skip
def test_each_scorer(scorer, expected, right, wrong):
    line = {"answer": expected, "scorer": scorer}
    scores = [score(line, Answer(given, 1, "", Evidence())) for given in (*right, *wrong, None)]
    assert scores == [1] * len(right) + [0] * (len(wrong) + 1)


@pytest.mark.parametrize(
    "line",
    [
        {"answer": 1, "scorer": "fuzy"},
        {"answer": "many", "scorer": "numerical"},
        {"answer": [], "scorer": "must_include"},
    ],
)
def test_a_line_that_cannot_be_scored_is_refused(line):
    with pytest.raises(BadInput, match="scorer"):
        score(line, Answer(1, 1, "", Evidence()))


def test_tiers_are_compared_on_accuracy_and_cost(world, groundgraph, scripted_model, tmp_path):
    world.observe([box("c1", 0), box("c2", 3)])
    questions = ["How many crates?", "How numerous would you reckon the crates to be?"]
    (file := tmp_path / "questions").write_text(
        "\n".join(json.dumps({"question": each, "answer": 2}) for each in questions)
    )
    scripted_model.script += [{"plan": {"question": {"op": "count", "select": {"labels": ["crate"]}}}}] * 6
    models = scripted_model.variables | {"GROUNDGRAPH_MODEL_FAST": "openai/gpt-4o"}
    reports = json.loads(groundgraph("eval", file, "--compare", "--world", world.name, "--json", **models).stdout)
    found = {
        tier: (each["overall"]["accuracy"], each["tokens"], each["cost_usd"] > 0) for tier, each in reports.items()
    }
    assert found == {"computed": (0.5, 0, False), "fast": (1, 428, True), "router": (1, 214, True)}
    assert world.answers() == []


@pytest.mark.parametrize(
    ("expected", "given"),
    [
        ("The pallet is in rack A", "The pallet is in rack B"),
        ("The damaged pallet is to the left of the forklift", "The damaged pallet is to the right of the forklift"),
        ("The stack of pallets by the door is stable", "The stack of pallets by the door is unstable"),
    ],
)
def test_a_sentence_that_says_the_opposite_is_not_a_fuzzy_match(expected, given):
    assert SCORERS["fuzzy"](given, expected) == 0
