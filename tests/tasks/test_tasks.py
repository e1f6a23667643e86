import json
import threading
from contextlib import suppress

import openpyxl
import pytest
import yaml

from graph_service import World
from graph_service.errors import BadInput, Cancelled, NotFound
from graph_service.tasks import scratch
from graph_service.tasks.classification import classify
from tests.tasks.pdf import write_pdf

SCAN = """id,label,x,y,length,width,height
exit-1,exit,0,0,1,1,2
p1,pallet,2,0,1,1,1
p2,pallet,4.048,0,1,1,1
p3,pallet,9,0,1,1,1
"""
WITHIN = "How many pallets are within 3.5 m of the exit?"
HOW_FAR = "How far is p2 from the exit?"


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    path = tmp_path_factory.mktemp("tasks") / "scan.csv"
    path.write_text(SCAN)
    return path


@pytest.fixture(scope="module")
def dock(new_world, scan):
    world = new_world()
    world.load(scan)
    return world


@pytest.fixture
def scratch_worlds(monkeypatch, database):
    """Those that this test made. Other tests may be making their own."""
    made, start = [], scratch.Scratch.__init__

    def noting(self, editor, name):
        made.append(World(name, database))
        start(self, editor, name)

    monkeypatch.setattr(scratch.Scratch, "__init__", noting)
    return made


@pytest.mark.parametrize("suffix", [".csv", ".json", ".xlsx"])
def test_attached_rows_never_enter_a_world_even_one_that_they_name(dock, tmp_path, scratch_worlds, suffix):
    path, rows = tmp_path / f"other{suffix}", [["World", "ID", "Label", "X", "Y"], [dock.name, "p1", "pallet", 50, 0]]
    if suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        as_csv = "\n".join(";".join(map(str, row)) for row in rows)
        path.write_text(as_csv if suffix == ".csv" else json.dumps([dict(zip(*rows, strict=True))], indent=1))
    answer = dock.ask(f"How many pallets are in {path.name}?", attachments=[path])
    assert (answer.answer, answer.confidence, answer.tokens) == (1, 1, 0)
    assert (dock.count("pallet"), dock.entity("p1").position[0], len(dock.sessions())) == (3, 2, 1)
    assert [each.exists() for each in scratch_worlds] == [False]
    assert dock.answer(answer.id).answer.answer == 1
    assert answer.id not in [each.id for each in dock.answers(entity="p1")]


def test_the_scratch_world_goes_after_a_bad_row_and_after_cancelling(world, scan, tmp_path, scratch_worlds):
    bad, cancelled = tmp_path / "bad.csv", threading.Event()
    bad.write_text(SCAN + "p4,pallet,nine,0,1,1,1\n")
    with pytest.raises(BadInput, match=r"bad\.csv, row 6"):
        world.ask(WITHIN, attachments=[bad])
    with pytest.raises(Cancelled):
        world.ask(WITHIN, attachments=[scan], on_step=lambda step: cancelled.set(), cancelled=cancelled)
    assert [each.exists() for each in (*scratch_worlds, world)] == [False] * 3


def test_a_killed_tasks_world_is_removed_by_the_next_task(world, database, scan):
    left = World(f"{scratch.PREFIX}1000000000-{'0' * 32}", database)
    with suppress(NotFound):  # a task in another test process may remove it at once
        left.extend_vocabulary({})
    world.ask(WITHIN, attachments=[scan])
    assert not left.exists()


def test_a_task_under_headings_is_read_and_its_inputs_must_be_attached(world, scan):
    task = f"# Question\nIn this table, {HOW_FAR}\n\n# Input Data\ndata/scan.csv\n\n# Output Format\njson\n"
    assert json.loads(world.ask(task, attachments=[scan]).text) == {"answer": 3.048, "unit": "m", "confidence": 1}
    with pytest.raises(BadInput, match=r"lists scan\.csv, and no such file is attached"):
        world.ask(task.replace("data/scan.csv", str(scan)))


def test_a_table_may_be_written_out_and_rules_may_be_stated_in_the_task(world, dock):
    assert world.ask(f"# Question\n{WITHIN}\n# Input Data\n{SCAN}# Output Format\na number").text == "2"
    [rule] = yaml.safe_load(world.ask("Propose rules: People must keep 3 m from forklifts.").answer)
    assert rule["must"] == {"keep": "3 m", "from": "forklift"}
    assert not world.exists()


def test_attached_rows_are_checked_by_the_worlds_rules_or_else_a_documents(world, scan, tmp_path):
    world.add_rules([{"name": "clear", "every": "pallet", "must": {"keep": "2 m", "from": "exit"}}])
    question = "How many violations are there?"
    assert world.ask(question, attachments=[scan]).answer == 1
    manual = write_pdf(tmp_path / "manual.pdf", ["Pallets must be kept 4 m from exits.", "Pallets must be dry."])
    answer = world.ask(question, attachments=[scan, manual])
    assert (answer.answer, answer.confidence) == (2, 0.5)
    assert any('did not become a rule: "Pallets must be dry."' in note for note in answer.evidence.notes)
    assert "are not rules of this world" in world.ask(question, attachments=[manual]).text
    [rule] = yaml.safe_load(world.ask("Propose rules from the manual.", attachments=[manual]).answer)
    assert rule["must"] == {"keep": "4 m", "from": "exit"}
    assert [each.name for each in world.rules()] == ["clear"]


def test_a_rule_is_not_called_kept_by_things_with_a_vaguer_label(world, table, tmp_path):
    rows = table([{"label": "person", "x": 0, "y": 0, "hard_hat": False}])
    (tmp_path / "site.txt").write_text("Workers must wear hard hats.")
    answer = world.ask("Are there any violations?", attachments=[rows, tmp_path / "site.txt"])
    assert answer.answer is None and 'does not say whether "worker" fits' in answer.text
    world.load(rows)
    assert "labelled person a breach is only unknown" in world.propose_rules("Workers must wear hard hats.").yaml


def test_another_table_is_data_for_a_model_and_is_never_counted_as_empty(
    world, dock, tmp_path, with_model, scripted_model
):
    stock = tmp_path / "stock.csv"
    stock.write_text("item,quantity\npallet,41\n")
    question = "How many pallets are there?"
    assert world.ask(question, attachments=[stock]).answer is None
    unread = dock.ask(question, attachments=[stock])
    assert (unread.answer, unread.confidence) == (3, 0.7)
    scripted_model.script += [{"text": "41"}] * 3
    assert with_model(world).ask(question, attachments=[stock]).text == "41"
    assert "pallet,41" in scripted_model.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("question", "wanted", "text"),
    [
        (HOW_FAR, "text", "3.05 m"),
        (HOW_FAR, "in feet", "10 ft"),
        (HOW_FAR, "A number only, in centimetres, rounded to the nearest integer.", "305"),
        (HOW_FAR, "metres, to two decimal places, without the unit", "3.05"),
        (HOW_FAR, '{"distance_ft": <float>}', '{"distance_ft": 10.0}'),
        (HOW_FAR, "JSON with the keys value, unit and confidence", '{"value": 3.048, "unit": "m", "confidence": 1}'),
        (WITHIN, '{"type": "object", "properties": {"count": {"type": "integer"}}}', '{"count": 2}'),
        (WITHIN, "one sentence", "There are 2 pallets within 3.5 m of the exit."),
        ("Is p1 within 2 m of the exit?", 'Answer "yes" or "no".', "yes"),
        ("Is p3 within 2 m of the exit?", "JSON: {answer: boolean}", '{"answer": false}'),
        ("Which pallets are within 3.5 m of the exit?", "a JSON array of ids", '["p1", "p2"]'),
        ("How heavy is p1?", '{"weight_kg": number}', '{"weight_kg": null}'),
    ],
)
def test_a_plain_format_is_met_by_code(dock, question, wanted, text):
    answer = dock.ask(question, output_format=wanted)
    assert answer.text.replace("1.0}", "1}") == text
    assert not any("format" in note for note in answer.evidence.notes)


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Is p1 within 2 m of the exit?", '{"safe": boolean}'),
        (WITHIN, '{"people": int}'),
        (WITHIN, "yes or no"),
        (WITHIN, "in feet"),
        (HOW_FAR, "in furlongs"),
        (HOW_FAR, "not in feet"),
    ],
)
def test_a_format_that_asks_for_something_else_is_not_filled_in(dock, question, wanted):
    assert "not in the required format" in dock.ask(question, output_format=wanted).evidence.notes[-1]


def test_a_model_may_reword_an_answer_and_not_change_its_figures(dock, with_model, scripted_model):
    wanted, world = '{"report": {"pallets": n}}', with_model(dock)
    scripted_model.script += ['{"report": {"pallets": 7}}', '```json\n{"report": {"pallets": 2}}\n```']
    answer = world.ask(WITHIN, output_format=wanted)
    assert (answer.text, answer.tokens) == ('{"report": {"pallets": 2}}', 214)
    scripted_model.script += ["Two!", '{"report": {"pallets": 3.5}}']
    answer = world.ask(WITHIN, output_format=wanted)
    assert json.loads(answer.text)["answer"] == 2
    assert "does not give the answer, 2" in answer.evidence.notes[-1]


def test_a_model_cannot_reverse_an_answer_or_relabel_its_unit(dock, with_model, scripted_model):
    world = with_model(dock)
    scripted_model.script += ['{"gap": {"feet": 3.048}}', "It is 3.05 ft.", "Some 3.05 m lie between", '{"safe": true}']
    relabelled = [world.ask(HOW_FAR, output_format="a line of verse") for _ in range(2)]
    assert [(each.text, each.confidence) for each in relabelled] == [("3.05 m", 1), ("Some 3.05 m lie between", 0.8)]
    assert "safe" not in world.ask("Is p1 within 2 m of the exit?", output_format='{"safe": boolean}').text


def test_the_command_prints_the_format_alone(groundgraph, world, scan):
    done = groundgraph("ask", HOW_FAR, "--attach", scan, "--format", "a number, in feet", "--world", world.name)
    assert (done.stdout, "Confidence 1.00" in done.stderr) == ("10\n", True)


@pytest.mark.parametrize(
    ("text", "files", "kind"),
    [
        ("Solve this.", ["competition.tar.gz"], "ml"),
        ("Predict the target.", ["Train.csv", "test.csv.gz"], "ml"),
        ("Train a model for this Kaggle task.", [], "ml"),
        ("Which model of forklift is nearest to the train?", ["train.csv"], "spatial"),
    ],
)
def test_tasks_are_told_apart(text, files, kind):
    assert classify(text, files) == kind
