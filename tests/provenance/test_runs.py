"""Whole runs, with the real sandbox and Neo4j. The script needs no library, so each fit starts at once."""

import asyncio
import hashlib
import json
import shutil
import threading
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from uuid import uuid4

import pandas as pd
import pytest
from prov import model as prov

from graph_service import BadInput, Competitions, Database, GroundgraphError, NotFound
from graph_service.api.access import context_of
from graph_service.api.schema import schema
from graph_service.errors import Cancelled
from graph_service.provenance import history
from graph_service.provenance.recorder import GraphRecorder
from tests.mle.engine import shop_rows
from tests.mle.layouts import write

SCRIPT = """import csv

train = list(csv.DictReader(open("input/train.csv")))
with open("submission.csv", "w") as out:
    print("id,sold", file=out)
    for row in csv.DictReader(open("input/test.csv")):
        alike = [int(each["sold"]) for each in train if each["colour"] == row["colour"]]
        print(row["id"], statistics.mean(alike), sep=",", file=out)
"""
WHOLE = "import statistics\n" + SCRIPT
QUICK = {"folds": 2, "refinements": 0}


def shop(folder, *, seed, leaky=False):
    """Its hashes are new to the database, whatever ran on it before."""
    rows = shop_rows(seed=seed).assign(id=lambda rows: uuid4().hex + rows["id"].astype(str))
    rows = rows.assign(refund=rows["sold"] * 3) if leaky else rows
    files = {"train.csv": rows[:200], "test.csv": rows[200:].drop(columns="sold")}
    files["sample_submission.csv"] = rows[200:][["id"]].assign(sold=0.5)
    return write(folder / f"shop-{uuid4().hex[:8]}", files | {"description.md": "Submissions are scored on AUC."})


def script(folder, text):
    (path := folder / f"{uuid4().hex}.py").write_text(text)
    return path


@dataclass
class Made:
    data: Path
    result: object
    progress: list


@pytest.fixture(scope="module")
def competitions(database):
    return Competitions(database)


@pytest.fixture(scope="module")
def healed(competitions, tmp_path_factory):
    folder, progress = tmp_path_factory.mktemp("healed"), []
    data = shop(folder, seed=0, leaky=True)
    result = competitions.run(
        data, folder / "out.csv", script=script(folder, SCRIPT), on_progress=progress.append, **QUICK
    )
    return Made(data, result, progress)


def test_a_run_is_recorded_with_its_data_error_patch_and_score(competitions, healed):
    run, (broken, mended) = competitions.find(healed.result.sha256[:12]), competitions.attempts(healed.result.run)
    assert (run.status, run.metric, run.validation_score) == ("succeeded", "auc", healed.result.validation_score)
    assert {each.name: each.sha256 for each in run.datasets} == {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in healed.data.iterdir()
    }
    assert run.submission.sha256 == hashlib.sha256(healed.result.submission.read_bytes()).hexdigest()
    assert (broken.script, broken.score, broken.weight) == (SCRIPT, None, 0)
    assert "statistics" in broken.error.message
    assert (mended.parent, mended.patch.worked, mended.weight) == (broken.id, True, 1)
    assert "+import statistics" in mended.patch.diff
    assert {"pandas": pd.__version__}.items() <= {each.name: each.version for each in run.libraries}.items()
    assert any("Leak: refund" in line for line in healed.progress)


def test_the_three_questions_are_answered(competitions, healed):
    run = healed.result.run
    assert [step.kind for step in competitions.lineage(run) if step.kind not in ("Dataset", "Library")] == [
        "LeakFinding", "Script", "Attempt", "Error", "Patch", "Script", "Attempt", "Score", "Submission",
    ]  # fmt: skip
    leaks = [(each.kind, each.known, each.exploited) for each in competitions.leaky_runs() if each.run == run]
    assert leaks == [("single_feature", True, False)]
    assert any(run in fix.runs for fix in competitions.fixes("'statistics' is not defined"))
    assert competitions.fixes("no such error was ever raised") == []
    with pytest.raises(NotFound, match='Unknown submission "nothing"'):
        history.lineage(competitions.database, "nothing")


def test_graphql_answers_them_too(database, healed):
    query = """query ($id: String!) {
      run(id: $id) { status lineage { kind } findings { isLeak columns } submission { sha256 }
        attempts { id parent score foldScores started error { kind } patch { diff worked } } }
      leakyRuns { run } fixes(error: "statistics") { runs } runs(first: 1) { id } }"""
    reply = asyncio.run(schema.execute(query, {"id": healed.result.run}, context_of(database)))
    assert reply.errors is None
    run, (broken, mended) = reply.data["run"], reply.data["run"]["attempts"]
    assert run["findings"] == [{"isLeak": True, "columns": ["refund"]}]
    assert (mended["parent"], len(mended["foldScores"]), run["lineage"][-1]["kind"]) == (broken["id"], 2, "Submission")
    assert {"run": healed.result.run} in reply.data["leakyRuns"]
    assert any(healed.result.run in fix["runs"] for fix in reply.data["fixes"])


def test_healing_is_told_the_patches_that_worked(database, competitions, healed):
    broken, mended = competitions.attempts(healed.result.run)
    assert mended.patch.diff in GraphRecorder(database, "another").patches_that_fixed(broken.error.signature)
    assert GraphRecorder(database, "another").patches_that_fixed("statistics") == []


def test_the_prov_library_reads_the_export(groundgraph, healed):
    text = groundgraph("mle", "show", healed.result.submission, "--prov").stdout
    document = prov.ProvDocument.deserialize(BytesIO(text.encode()), format="json")
    declared = {record.identifier for record in document.get_records(prov.ProvElement)}
    ends = [value for each in document.get_records(prov.ProvRelation) for _, value in each.formal_attributes if value]
    assert set(ends) == declared
    activities = list(document.get_records(prov.ProvActivity))
    assert len(activities) == 3
    assert all(each.get_startTime() <= each.get_endTime() for each in activities)
    assert "prov:type='prov:Revision'" in document.get_provn()


def test_a_run_is_reproduced_from_the_graph_and_only_on_the_same_data(competitions, healed, tmp_path):
    moved = shutil.copytree(healed.data, tmp_path / "moved")
    again = competitions.reproduce(healed.result.run, tmp_path / "again.csv", source=moved)
    assert again.submission.read_bytes() == healed.result.submission.read_bytes()
    assert competitions.find(again.run).reproduces == healed.result.run
    assert competitions.find(again.sha256).id == healed.result.run
    competitions.delete(again.run)
    with pytest.raises(NotFound):
        competitions.find(again.run)
    assert len(competitions.attempts(healed.result.run)) == 2
    assert len(competitions.find(healed.result.run).datasets) == 4

    (moved / "train.csv").write_text((moved / "train.csv").read_text().replace("red", "rot", 1))
    with pytest.raises(BadInput, match=r"train\.csv: not as in run"):
        competitions.reproduce(healed.result.run, tmp_path / "third.csv", source=moved)


def test_a_leak_that_is_found_later_marks_the_earlier_run(competitions, tmp_path):
    data, mine = shop(tmp_path, seed=1), script(tmp_path, WHOLE)
    first = competitions.run(data, data / "submission.csv", script=mine, **QUICK)
    (registry := tmp_path / "ours.yaml").write_text(
        "- {name: late, check: {test: predicts, column: size, at_least: 0.1}}"
    )
    second = competitions.run(
        data, data / "submission.csv", script=mine, known_leaks=[registry], exploit_leaks=True, **QUICK
    )
    found = [
        (each.run, each.known, each.exploited) for each in competitions.leaky_runs() if each.competition == data.name
    ]
    assert found == [(second.run, True, True), (first.run, False, False)]
    with pytest.raises(BadInput, match="one of the competition's own files"):
        competitions.run(data, data / "sample_submission.csv")


def test_an_interrupted_run_resumes_under_its_id(competitions, settings, tmp_path):
    data, mine, stop = shop(tmp_path, seed=2), script(tmp_path, WHOLE), threading.Event()
    with pytest.raises(Cancelled):
        competitions.run(
            data, tmp_path / "out.csv", script=mine, cancelled=stop, cores=1,
            on_progress=lambda line: "fits done" in line and stop.set(), **QUICK,
        )  # fmt: skip
    (stopped,) = competitions.runs(data.name)
    assert (stopped.status, stopped.submission, (tmp_path / "out.csv").exists()) == ("interrupted", None, False)
    result = competitions.run(data, tmp_path / "out.csv", script=mine, **QUICK)
    assert [(each.id, each.status) for each in competitions.runs(data.name)] == [(stopped.id, "succeeded")]
    assert [each.score for each in competitions.attempts(result.run)] == [result.validation_score]
    assert not any(result.run in path.read_text() for path in settings.home.glob("runs/*/run"))


def test_a_run_with_no_result_is_recorded_as_failed(competitions, tmp_path):
    data = shop(tmp_path, seed=3)
    with pytest.raises(GroundgraphError, match="no submission"):
        competitions.run(data, tmp_path / "out.csv", script=script(tmp_path, "raise SystemExit(4)"), **QUICK)
    (run,) = competitions.runs(data.name)
    assert (run.status, run.submission, competitions.lineage(run.id)) == ("failed", None, [])


def test_a_models_repair_is_recorded_with_its_call(settings, scripted_model, tmp_path):
    scripted_model.script = [f"```python\n{WHOLE}```"]
    mine = script(
        tmp_path, f"{WHOLE}raise Exception('{uuid4().hex.translate(str.maketrans('0123456789', 'ghijklmnop'))}')\n"
    )
    with Database(replace(settings, standard_model="openai/anything")) as database:
        competitions = Competitions(database)
        run = competitions.run(shop(tmp_path, seed=4), tmp_path / "out.csv", script=mine, **QUICK).run
        (call,), (broken, mended) = competitions.model_calls(run), competitions.attempts(run)
        assert (call.purpose, call.model, call.attempt) == ("repair", "openai/anything", broken.id)
        assert (call.tokens > 0, mended.patch.made_by) == (True, "model")
        assert "ModelCall" in [step.kind for step in competitions.lineage(run)]


def test_the_commands_keep_the_contract(groundgraph, tmp_path):
    data = shop(tmp_path, seed=5, leaky=True)
    # The home stays empty: no database was started for it.
    audited = groundgraph("mle", "audit", data, "--json", NEO4J_URI="", GROUNDGRAPH_HOME=str(tmp_path / "home"))
    (finding,) = json.loads(audited.stdout)["findings"]
    assert {key: finding[key] for key in ("is_leak", "columns", "rows")} == {
        "is_leak": True,
        "columns": ["refund"],
        "rows": 200,
    }
    assert not (tmp_path / "home").exists()

    options = "--out", tmp_path / "out.csv", "--minutes", 5, "--folds", 2, "--refinements", 0
    ran = json.loads(groundgraph("mle", "run", data, *options, "--script", script(tmp_path, WHOLE), "--json").stdout)
    assert (ran["metric"], ran["validation_score"] > 0.6) == ("auc", True)
    assert f"{ran['validation_score']:.5g}" in groundgraph("mle", "show", ran["run"]).stdout


def test_a_metric_that_cannot_be_told_is_asked_for(competitions, tmp_path):
    ((data := shop(tmp_path, seed=6)) / "description.md").unlink()
    with pytest.raises(BadInput, match=r"metric cannot be told\. Pass --metric"):
        competitions.run(data, tmp_path / "out.csv")
    assert competitions.runs(data.name) == []
