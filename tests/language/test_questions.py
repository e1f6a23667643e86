"""Counts, distances, rules and history, and knowing when it cannot tell."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.questions import WAREHOUSE, clevr_agreements, lines_of
from graph_service import BadInput, NotFound, World
from graph_service.language import catalogue
from graph_service.language import plan as p
from graph_service.language.evaluation import grade, report
from graph_service.language.parsing import lexicon
from tests.scene.rows import T0, box, point


@pytest.mark.parametrize("path", sorted(WAREHOUSE.glob("*.jsonl")), ids=lambda path: path.name)
def test_warehouse_questions_agree_with_brute_force_and_no_mistake_is_confident(warehouse, path):
    graded = grade(lines_of(path), lambda line: warehouse.ask(line["question"]))
    assert [each.line["question"] for each in graded if each.score < 1 and each.answer.confidence > 0.8] == []
    assert report(graded).overall.accuracy >= (0.98 if path.name == "questions.jsonl" else 0.8)


def test_exactly_the_limit_is_within_it_but_not_less_than_it(world):
    world.observe([box("a", 0), box("b", 1 + 3.048)])
    assert world.ask("How many crates are within 10 ft of #a?").answer == 1
    assert world.ask("How many crates are less than 10 feet from #a?").answer == 0
    assert world.ask("How many crates are at least 10 ft from #a?").answer == 1
    assert world.ask("How many crates are more than 10 ft from #a?").answer == 0


def test_an_answer_follows_the_world_as_it_changes(world):
    world.observe([box("p1", 0, t=0)])
    assert world.ask("how many crates").answer == 1
    world.observe([box("p2", 5, t=10)])
    assert (world.ask("how many crates").answer, world.at(T0 + 5).ask("how many crates").answer) == (2, 1)
    world.delete()
    world.observe([box("p1", 0, label="drum")])
    assert world.ask("how many crates").answer == 0


def test_an_ambiguous_anchor_spreads_the_confidence(warehouse):
    answer = warehouse.ask("How far is the ladder from the exit?")
    assert answer.confidence == 0.5
    assert {each.id for each in answer.evidence.candidates} == {"exit-1", "exit-2"}


def test_words_that_were_not_understood_are_named_and_cost_confidence(warehouse):
    answer = warehouse.ask("How many rusty drums are there?")
    assert (answer.evidence.not_understood, answer.confidence < 0.5) == (["rusty"], True)
    assert "rusty" in answer.text


def test_a_missing_attribute_is_neither_yes_nor_no(world):
    world.observe([point("w1", 0, t=0, hard_hat=True), point("w2", 5, t=0)])
    assert world.ask("Is everyone wearing a hard hat?").answer is None
    assert world.ask("Is anyone without a hard hat?").answer is None
    assert world.ask("Is anyone wearing a hard hat?").answer is True
    assert world.ask("How many people are wearing hard hats?").confidence < 0.8


def test_no_rules_and_undecided_rules_do_not_read_as_safe(world, tmp_path):
    world.observe([point("w1", 0, t=0, hard_hat=True), point("w2", 5, t=0)])
    assert "no rules" in world.ask("Is everything safe?").evidence.reason
    (tmp_path / "rules.yaml").write_text("- {name: hats, every: person, must: {have: {hard_hat: true}}}")
    world.add_rules(tmp_path / "rules.yaml")
    for question in ("Is everything safe?", "Are there any violations?", "Is w2 breaking any rules?"):
        assert world.ask(question).answer is None
    assert world.ask("Is w1 breaking any rules?").answer is False
    assert world.ask("Is anyone speeding?").answer is None


def test_an_exit_is_not_clear_while_a_rule_says_otherwise(world):
    world.observe([box("e1", 0, label="exit", size=(0.1, 1, 2)), box("p1", 1.85, label="pallet")])
    assert world.ask("Is the exit clear?").answer is True
    world.add_rules([{"name": "room-to-leave", "every": "pallet", "must": {"keep": "1.5 m", "from": "exit"}}])
    assert world.ask("Is the exit clear?").answer is False


def test_a_time_that_nothing_watched_is_not_a_time_when_nobody_was_there(warehouse):
    for question in ("Was anyone in the dock yesterday?", "Any near misses on Monday?", "Who was in the cage at 8am?"):
        assert warehouse.ask(question).answer is None
    assert warehouse.ask("Who was in the cage at 10:00:45?", timezone="Europe/Berlin").answer == [
        "supervisor-1",
        "worker-4",
    ]


def test_someone_who_has_left_is_remembered_but_not_counted(world):
    world.observe([point("w1", 0, t=0), point("w2", 4, t=0), point("w1", 1, t=0.5), point("w2", 3, t=0.5)])
    world.observe([point("w2", 3, t=60)])
    assert world.ask("How many people are there?").answer == 1
    assert world.ask("How far is w1 from w2?").answer is None
    assert world.ask("How close did w1 get to w2?").answer == 2
    assert "last seen" in world.ask("Where is w1?").answer


def test_a_partly_loaded_world_says_so_and_is_not_confident(world):
    world.observe([box("a", 0)])
    mark = "MATCH (w:World {name: $world}) SET w.unfinished_loads = [1], w.version = 0"
    world.database.run_own_cypher(mark, {"world": world.name}, may_write=True)
    answer = world.ask("How many crates are there?")
    assert (answer.answer, answer.confidence < 0.5) == (1, True)
    assert "partly loaded" in answer.evidence.notes[-1]
    assert "partly loaded" in world.fact_sheet().text


@pytest.mark.parametrize(
    ("question", "options", "expected"),
    [
        ("How many chairs are there?", ["A. 3", "B. 4"], "B. 4"),
        ("Is the lamp on the desk?", ["yes", "no"], "no"),
        ("Which is closest to the plant?", ["desk", "cabinet", "window"], "cabinet"),
        ("How tall is the cabinet?", ["150 cm", "200 cm"], "200 cm"),
        ("How many chairs are there?", ["1", "2"], None),
    ],
)
def test_a_choice_is_one_of_the_options_or_nothing(office, question, options, expected):
    assert office.ask(question, options=options).answer == expected


def test_a_plan_from_json_runs_and_prints(office):
    near_the_door = {"op": "within", "metres": 2.5, "of": {"ids": ["d1"]}}
    stated = {"question": {"op": "count", "select": {"labels": ["chair"], "where": [near_the_door]}}}
    answer = office.ask(p.Plan.model_validate(stated))
    assert (answer.answer, answer.evidence.plan) == (1, "count chair (within 2.5 m of d1)")


def test_a_large_world_is_read_locally_and_gives_the_same_answers(world, table, office, office_rows, monkeypatch):
    elsewhere = [box(f"far{n}", 100 + n % 80 * 2, n // 80 * 2, label="chair") for n in range(5100)]
    world.load(table(office_rows + elsewhere))
    read, describe = [], catalogue.Thing.from_row
    monkeypatch.setattr(catalogue.Thing, "from_row", lambda row: read.append(row) or describe(row))
    for question in (
        "How many chairs are within 2 m of w1?",
        "Which chair is closest to d1?",
        "the chair next to the desk",
        "What is on desk1?",
        "Where is k1?",
        "How far is the nearest chair from the plant?",
    ):
        assert world.ask(question).answer == office.ask(question).answer is not None
    assert "c1" in world.fact_sheet("Which chair is by desk1?").entities
    assert world.ask("How many chairs are there?").answer == 5104
    assert world.ask("the black chair").answer is None
    assert len(read) < 500


def test_bad_input_is_refused(office, database):
    for arguments in ({"question": " "}, {"question": "x" * 1001}, {"question": "a", "timezone": "Mars/Base"}):
        with pytest.raises(BadInput):
            office.ask(**arguments)
    with pytest.raises(NotFound):
        World("no-such-world", database).ask("How many chairs?")


_PIECES = [
    *sorted(" ".join(phrase) for phrase in lexicon.PHRASES),
    *12 * ["pallet", "the forklift", "people", "exit-1", "rack a", "cage", "hard hat", "drives", "paint", "the", "and"],
    *6 * ["3 m", "0", "2000", "8 km/h", "500 kg", "today", "at 09:01", "25:99", "5 minutes ago", "of", ",", "than"],
]
_OPENINGS = ["", "", "how many", "is", "which", "who", "how far is", "where is", "what is", "was", "put", "facing"]


@settings(max_examples=400)
@given(st.sampled_from(_OPENINGS), st.lists(st.sampled_from(_PIECES) | st.text(max_size=5), min_size=1, max_size=9))
def test_any_words_give_an_answer_or_our_own_error(warehouse, opening, pieces):
    try:
        answer = warehouse.ask(" ".join([opening, *pieces]))
    except BadInput:
        return
    assert 0 <= answer.confidence <= 1
    assert (answer.answer is None) == (answer.evidence.reason is not None)


def test_left_right_front_and_behind_agree_with_clevr(database, world, shared_data):
    scenes = json.loads((shared_data / "rooms/clevr_val_500.json").read_text())["scenes"][:8]
    agreements = list(clevr_agreements(database, scenes, world.name))
    assert len(agreements) > 500
    assert all(agreements)


@pytest.mark.parametrize(
    ("questions", "rooms", "least"),
    [("sr3d_val", "scannet_val", 0.97), ("nr3d_val", "scannet_val", 0.68), ("vsi", "vsi", 0.95)],
)
def test_some_real_rooms_are_answered_well(database, world, tmp_path, shared_data, questions, rooms, least):
    lines = lines_of(shared_data / f"questions/{questions}.jsonl")
    chosen = sorted({line["world"] for line in lines})[::8]
    header, *rows = (shared_data / f"rooms/{rooms}.csv").read_text().splitlines()
    kept = [world.name + row for row in rows if row.partition(",")[0] in chosen]
    (tmp_path / "rooms.csv").write_text("\n".join([header, *kept]))
    world.load(tmp_path / "rooms.csv")
    graded = grade(
        (line for line in lines if line["world"] in chosen),
        lambda line: World(world.name + line["world"], database).ask(
            line["question"], options=line.get("options") or ()
        ),
    )
    assert report(graded).overall.accuracy >= least
