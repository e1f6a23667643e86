"""The same answers through the command line and GraphQL."""

import json

from graph_service.api.access import context_of
from graph_service.api.schema import schema


def test_ask_prints_the_contracts_fields(groundgraph, office):
    done = groundgraph("ask", "How many chairs are there?", "--world", office.name, "--json")
    answer = json.loads(done.stdout)
    assert [answer[key] for key in ("answer", "confidence", "tier", "tokens")] == [4, 1, "computed", 0]
    assert answer["evidence"]["entities"] == ["c1", "c2", "c3", "c4"]


def test_a_batch_gives_one_line_for_each_line_even_a_bad_one(groundgraph, office):
    lines = [
        json.dumps({"world": office.name, "question": "How many mugs?", "options": [1, 2]}),
        "not json",
        json.dumps({"world": "no-such-world", "question": "How many mugs?"}),
        json.dumps({"world": office.name, "question": "the black chair"}),
    ]
    done = groundgraph("ask", "--batch", "-", stdin="\n".join(lines))
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["answer"], "error" in each) for each in answers] == [
        (2, False),
        (None, True),
        (None, True),
        ("c1", False),
    ]
    assert done.returncode == 2


def test_eval_scores_by_kind(groundgraph, office, tmp_path):
    lines = [("How many mugs?", 2, "count"), ("How many mugs?", 3, "count"), ("How tall is the cabinet?", 2.5, "size")]
    path = tmp_path / "questions.jsonl"
    path.write_text("\n".join(json.dumps({"question": q, "answer": a, "kind": kind}) for q, a, kind in lines))
    report = json.loads(groundgraph("eval", path, "--world", office.name, "--json").stdout)
    # 2 for 2.5 is a fifth out, which passes the six tolerances from 25% to 50%.
    assert [(kind["name"], kind["accuracy"]) for kind in report["by_kind"]] == [("count", 0.5), ("size", 0.6)]


def test_resolve_and_facts_print_for_people(groundgraph, office):
    assert (
        "Do you mean the red one or the blue one?" in groundgraph("resolve", "the mug", "--world", office.name).stdout
    )
    assert "m1 (mug)" in groundgraph("fact-sheet", "the mugs", "--world", office.name).stdout


def test_graphql_asks_resolves_and_gives_a_sheet(office):
    query = """query ($name: String!) { world(name: $name) {
        ask(question: "How far is c2 from c3 in cm?") { answer confidence tier tokens unit }
        resolve(description: "the mug on the left", speaker: {x: 3, y: 6, facingDeg: -90}) {
            evidence { candidates { id } } }
        factSheet(question: "Where is the plant?", maxTokens: 200) } }"""
    result = schema.execute_sync(query, {"name": office.name}, context_value=context_of(office.database))
    world = result.data["world"]
    assert world["ask"] == {"answer": 50, "confidence": 1, "tier": "computed", "tokens": 0, "unit": "cm"}
    assert world["resolve"]["evidence"]["candidates"] == [{"id": "m2"}, {"id": "m1"}]
    assert "pl1 (plant)" in world["factSheet"]
