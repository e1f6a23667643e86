import json
import threading
import time
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from graph_service.tasks.script_sandbox import ScriptSandbox
from mle import pipeline
from mle.audit import Finding, Remedy, Safeguards
from mle.clock import Clock
from mle.ensemble import combine
from mle.errors import BadTask, NoResult, Stopped
from mle.events import AttemptFailed, ModelCalled, Patched, RunEnded, RunStarted, Scored, Submitted
from mle.folds import make_split
from mle.protocols import Execution, Models, Options
from mle.runner import Predictions
from mle.study import Study
from tests.mle.engine import LINEAR, MEANS, Record, ThisProcess, competition, shop_rows


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return competition(tmp_path_factory.mktemp("shop"), shop_rows(), ["sold"], "auc")


def test_the_score_is_that_of_the_exported_predictions_whatever_the_script_prints(shop):
    result = shop.run(MEANS + 'print("Final validation AUC: 1.0")\nopen("score.txt", "w").write("1.0")\n')
    exported = pd.read_csv(result.out_of_fold, dtype={"id": str})
    assert list(exported["id"]) == list(shop.task.train["id"])
    assert result.validation_score == pytest.approx(roc_auc_score(shop.task.train["sold"], exported["sold"]))
    assert result.validation_score < 0.9
    submission = pd.read_csv(result.submission)
    assert list(submission["id"]) == list(shop.answers["id"])
    private = roc_auc_score(shop.answers["sold"], submission["sold"])
    assert abs(private - result.validation_score) < 2 * result.standard_error


def test_a_script_finds_no_labels_outside_its_input(shop):
    """It would score 1 from any of these files."""
    sources = [shop.folder / "private/answers.csv", shop.folder / "public/train.csv"]
    sources.append(shop.folder / "look/scratch/inputs/all rows/train.csv")
    script = (
        f"import os\nassert not any(os.access(path, os.R_OK) and open(path) for path in {list(map(str, sources))})\n"
    )
    result = shop.run(script + MEANS, sandbox=ScriptSandbox(), name="look")
    assert all(path.exists() for path in sources[:2])
    assert result.validation_score == shop.run(MEANS).validation_score


def test_a_script_that_reads_private_gives_no_submission(shop):
    answers, record = shop.folder / "private" / "answers.csv", Record()
    with pytest.raises(NoResult):
        script = f"import shutil\nshutil.copy({str(answers)!r}, 'submission.csv')\n"
        shop.run(script, sandbox=ScriptSandbox(), recorder=record, name="peek")
    assert [failure.kind for failure in record.of(AttemptFailed)] == ["forbidden"]
    assert not (shop.folder / "peek.csv").exists()


def test_no_run_of_a_script_has_the_label_of_a_row_that_it_predicts(shop):
    seen = []

    def look(folder):
        train, test = (pd.read_csv(folder / "input" / name) for name in ("train.csv", "test.csv"))
        seen.append((set(train["id"]), set(test["id"]), list(test), sorted(path.name for path in folder.iterdir())))

    preparing = 'import os, sys\nif "--prepare" in sys.argv:\n    os.mkdir("prepared")\nelse:\n'
    shop.run(preparing + "".join(f"    {line}\n" for line in MEANS.splitlines()), sandbox=ThisProcess(before_each=look))
    assert [(len(known), len(wanted)) for known, wanted, _, _ in seen] == [(0, 260), (200, 60), (100, 160), (100, 160)]
    for known, wanted, columns, files in seen:
        assert not known & wanted
        assert (columns, files) == (["id", "size", "colour", "weight"], ["input", "script.py"])


def test_neither_order_nor_ids_give_away_labels_in_a_sorted_file(tmp_path):
    rows = shop_rows(460)
    rows = pd.concat([rows[:400].sort_values("sold"), rows[400:]]).assign(id=range(460))
    sorted_shop = competition(tmp_path, rows, ["sold"], "auc")
    for clue in ('test["id"] / 460', "np.arange(len(test)) / len(test)"):
        assert sorted_shop.run(MEANS.replace('test["colour"].map(means)', f"({clue})")).validation_score < 0.6


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ('pd.read_csv("input/sample_submission.csv")', "same for every row"),
        ('pd.read_csv("submission.csv")[1:]', "rows, but input/test.csv has"),
        ('pd.read_csv("submission.csv").assign(id=1)', "is not that of input/test.csv"),
    ],
)
def test_invalid_predictions_give_no_submission(shop, ending, said):
    record = Record()
    with pytest.raises(NoResult, match=said):
        shop.run(f'{MEANS}{ending}.to_csv("submission.csv", index=False)\n', recorder=record)
    assert not record.of(Submitted)
    assert record.of(RunEnded)[0].status == "failed"


def test_predictions_are_matched_by_id_and_may_be_labels(tmp_path):
    rows = shop_rows().assign(sold=lambda rows: np.where(rows["size"] > 0, "gone", "left"))
    script = LINEAR.replace("chances = model.predict_proba(test[features])[:, 1]", 'chances = test["size"] > 0')
    script = script.replace("chances})", 'chances.map({True: "gone", False: "left"})}).sort_values("id")')
    labelled = competition(tmp_path, rows, ["sold"], "accuracy")
    result = labelled.run(script)
    assert result.validation_score == 1
    assert list(pd.read_csv(result.submission)["sold"]) == list(labelled.answers["sold"])


def test_a_script_that_never_ends_is_stopped_at_the_ceiling(shop):
    began = time.monotonic()
    with pytest.raises(NoResult, match="Allow more --minutes"):
        shop.run("import time\ntime.sleep(600)\n", sandbox=ScriptSandbox(), minutes=0.03)
    assert time.monotonic() - began < 60


def test_a_script_that_is_too_slow_is_stopped_in_time_to_be_cut_down(shop):
    script = MEANS.replace("means =", "epochs = 400\nmeans =")

    class Slow(ThisProcess):
        def run(self, arguments, *, folder, cancelled, seconds, **rest):
            if "epochs = 400" not in (folder / "script.py").read_text():
                return super().run(arguments, folder=folder)
            # The harness's clock jumps, so the test need not wait.
            skipped.append(json.loads((folder / "input/task.json").read_text())["seconds"] / 0.69)
            assert cancelled.wait(60)
            return Execution(137, "", timed_out=True)

    skipped, record, spent = [], Record(), Clock.spent.fget
    with patch.object(Clock, "spent", property(lambda clock: spent(clock) + sum(skipped))):
        result = shop.run(script, sandbox=Slow(), recorder=record)
    assert [failure.kind for failure in record.of(AttemptFailed)] == ["timeout"]
    assert 200 < result.seconds < 600


def test_a_model_that_never_answers_does_not_hold_the_run(shop):
    released = threading.Event()
    with pytest.raises(NoResult):
        shop.run("1 / 0", models=Models(lambda _: released.wait(600)), minutes=0.02)
    released.set()


def test_a_better_refinement_is_kept_and_a_worse_one_is_not(shop):
    worse = MEANS.replace('test["colour"].map(means)', 'test["weight"].fillna(0.5)')
    better = MEANS.replace(".map(means)", '.map(means).add(test["size"] / 4)')
    alone, record = shop.run(MEANS).validation_score, Record()
    assert (
        shop.run(MEANS, models=Models(strong=lambda _: f"```python\n{worse}```"), refinements=1).validation_score
        >= alone
    )
    replies = iter([better, worse])
    models = Models(strong=lambda _: f"Add the size.\n```python\n{next(replies)}```")
    leak = Finding("planted", False, ("weight",), 3, "A finding for the prompt.")
    result = shop.run(MEANS, models=models, refinements=2, recorder=record, findings=[leak])
    assert result.validation_score > alone + 0.1
    assert max(result.weights, key=result.weights.get) == record.of(Scored)[1].attempt
    assert [(each.by, each.signature) for each in record.of(Patched)] == [("model", None)] * 2
    assert [leak.detail in call.prompt for call in record.of(ModelCalled)] == [True, True]


def test_an_interrupted_run_resumes_without_repeating_a_fit(shop):
    cancelled, record = threading.Event(), Record()

    class Interrupted(ThisProcess):
        def run(self, *arguments, **named):
            if self.runs == 2:
                cancelled.set()
                named["cancelled"].wait(60)
                raise RuntimeError("killed")
            return super().run(*arguments, **named)

    with pytest.raises(Stopped):
        shop.run(MEANS, sandbox=Interrupted(), recorder=record, cancelled=cancelled, name="twice")
    result = shop.run(MEANS, sandbox=(second := ThisProcess()), recorder=record, name="twice")
    assert second.runs == 1
    assert result.sha256 == shop.run(MEANS).sha256
    assert [each.resumed for each in record.of(RunStarted)] == [False, True]
    assert [each.status for each in record.of(RunEnded)] == ["interrupted", "succeeded"]


def test_a_recipe_gives_the_same_bytes_and_says_when_it_does_not(shop):
    record = Record()
    original = shop.run(LINEAR, recorder=record, seed=3)

    def again(recipe, name):
        places = {"work": shop.folder / name, "out": shop.folder / f"{name}.csv"}
        return pipeline.reproduce(
            shop.task, [], recipe, run_id=name, sandbox=ThisProcess(), recorder=Record(), **places
        )

    recipe = json.loads(record.of(Submitted)[0].recipe)
    same = again(json.dumps(recipe), "same")
    assert (same.sha256, same.validation_score, same.warnings) == (original.sha256, original.validation_score, [])
    recipe["members"][0]["script"] = MEANS
    assert again(json.dumps(recipe), "other").warnings == ["The submission is not byte for byte the original."]


def test_leaks_are_used_only_when_asked_for(shop):
    leaked = shop.answers[["sold"]].iloc[:20]
    findings = [Finding("planted", True, ("size",), 20, "", Remedy(drop_columns=("size",), leaked=leaked))]
    columns, record = [], Record()
    spy = ThisProcess(before_each=lambda folder: columns.extend(pd.read_csv(folder / "input/train.csv")))
    honest = shop.run(MEANS, findings=findings, sandbox=spy)
    exploiting = shop.run(MEANS, findings=findings, exploit_leaks=True, recorder=record)
    assert "size" not in columns
    assert not pd.read_csv(honest.submission)["sold"].isin([0, 1]).any()
    assert list(pd.read_csv(exploiting.submission)["sold"][:20]) == list(leaked["sold"])
    assert (exploiting.validation_score, record.of(Submitted)[0].leaked_rows) == (honest.validation_score, 20)


@pytest.mark.parametrize("method", ["best", "blend"])
def test_choosing_among_many_random_attempts_does_not_flatter_the_score(shop, method):
    study, chance = Study(shop.task, [], Options(), shop.folder), np.random.default_rng(0)
    reported, picked = [], []
    for _ in range(6):
        members = [Predictions(chance.random((200, 1)), chance.random((60, 1))) for _ in range(20)]
        reported.append(combine(study, members, method).score)
        picked.append(max(roc_auc_score(study.truth, member.held) for member in members))
    assert np.mean(picked) > 0.56
    assert np.mean(reported) < 0.53


@settings(max_examples=25)
@given(groups=st.integers(5, 200), count=st.integers(2, 8), seed=st.integers(0, 99))
def test_every_row_is_held_out_once_and_with_its_group(shop, groups, count, seed):
    numbers = np.random.default_rng(seed).integers(groups, size=200)
    split = make_split(shop.task, replace(Safeguards.of(shop.task, []), groups=numbers), count, seed)
    assert sorted(split.held) == list(range(200))
    assert not any(set(numbers[fold.fit]) & set(numbers[fold.held]) for fold in split.folds)


def test_folds_are_stratified(shop):
    split = make_split(shop.task, Safeguards.of(shop.task, []), 5, 0)
    assert np.ptp([shop.task.truth[fold.held].sum() for fold in split.folds]) <= 1


@pytest.mark.parametrize("options", [{"minutes": 0}, {"minutes": float("nan")}, {"folds": 1}, {"repairs": -1}])
def test_impossible_options_are_refused(shop, options):
    with pytest.raises(BadTask, match=f"--{next(iter(options))} is"):
        shop.run(MEANS, **options)


def test_a_large_table_gets_a_result_when_only_the_quickest_script_finishes(tmp_path):
    def too_slow(folder):
        return "MOST_ROWS = 20_000\nSTEPS" not in (folder / "script.py").read_text()

    class Slow(ThisProcess):
        def run(self, arguments, *, folder, **rest):
            return Execution(137, "", timed_out=True) if too_slow(folder) else super().run(arguments, folder=folder)

    large = competition(tmp_path, shop_rows(21_000), ["sold"], "auc", test_rows=500)
    with patch("mle.portfolio._CELLS_A_CORE_SECOND", 1):
        result = large.run(sandbox=Slow(), repairs=0)
    assert roc_auc_score(large.answers["sold"], pd.read_csv(result.submission)["sold"]) > 0.9
