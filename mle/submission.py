"""Writes the chosen predictions as the submission, and records how to make it again."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd

from mle.attempts import Workshop
from mle.errors import NoResult
from mle.events import Submitted
from mle.protocols import Result
from mle.scoring import score, score_of_guessing
from mle.search import Choice
from mle.study import Study
from mle.task import Task
from mle.whole_files import written_whole


def submit(shop: Workshop, choice: Choice, out: Path, warnings: list[str], expected_sha256: str | None) -> Result:
    study, task, ensemble, leaked = shop.study, shop.study.task, choice.ensemble, shop.study.safeguards.leaked
    predictions, scored = ensemble.predictions.test.copy(), score(study, ensemble.predictions.held, resamples=100)
    if len(leaked):
        predictions[leaked.index.to_numpy(int)] = task.as_predictions(leaked)
    with written_whole(out) as path:
        task.to_submission(predictions).to_csv(path, index=False, lineterminator="\n")
        _check(path, task)
    with written_whole(out_of_fold := out.with_name(f"{out.stem}.oof.csv")) as path:
        _out_of_fold(study, choice).to_csv(path, index=False, lineterminator="\n")
    sha256 = hashlib.sha256(out.read_bytes()).hexdigest()
    warnings = [*study.leak_handling, *study.split.warnings, *warnings]
    if not study.metric.is_better(scored.value, guess := score_of_guessing(study)):
        warnings.append(
            f"The score is no better than the {guess:.5g} of giving every row the mean: nothing was learned."
        )
    if expected_sha256 not in (None, sha256):
        warnings.append("The submission is not byte for byte the original.")
    weights = {member.id: float(share) for member, share in zip(choice.members, ensemble.shares, strict=True) if share}
    blend = "a weighted mean of" if task.problem == "regression" else "a logistic regression over"
    how = f"{blend if ensemble.method == 'blend' else 'the best of'} {len(choice.members)} attempt(s)"
    shop.recorder.record(
        Submitted(
            path=out,
            rows=len(task.test),
            score=scored.value,
            method=how,
            recipe=_recipe(shop, choice, sha256),
            leaked_rows=len(leaked),
            sha256=sha256,
            standard_error=scored.standard_error,
            weights=weights,
            out_of_fold=out_of_fold,
        )
    )
    return Result(
        run=shop.run_id,
        metric=study.metric.name,
        higher_is_better=study.metric.higher_is_better,
        validation_score=scored.value,
        submission=out,
        split=study.split.description,
        attempts=len(shop.tried),
        seconds=shop.clock.spent,
        warnings=warnings,
        sha256=sha256,
        standard_error=scored.standard_error,
        weights=weights,
        out_of_fold=out_of_fold,
    )


def _out_of_fold(study: Study, choice: Choice) -> pd.DataFrame:
    """The predictions that the reported score is of, by row of the training file, counted from 0."""
    task, held = study.task, study.split.held
    ids = task.train[[task.id]].iloc[held] if task.id in task.train and task.id not in task.media_columns else None
    places = pd.DataFrame({"train_row": held, "fold": study.split.numbers + 1}, index=held)
    predicted = pd.DataFrame(choice.ensemble.predictions.held, index=held, columns=list(task.outputs))
    return pd.concat([places, ids, predicted], axis=1).iloc[np.argsort(held)]


def _recipe(shop: Workshop, choice: Choice, sha256: str) -> str:
    """Members with no weight are in it too, since the score counts the choice among them."""
    members = [
        {
            "strategy": member.attempt.strategy,
            "script": member.attempt.program.script,
            "pretrained": {name: path.name for name, path in member.attempt.program.pretrained.items()},
            "gpu": member.attempt.program.gpu,
        }
        for member in choice.members
    ]
    options = {name: getattr(shop.study.options, name) for name in ("folds", "seed", "exploit_leaks")}
    facts = {"metric": shop.study.metric.name, "libraries": dict(shop.libraries), "sha256": sha256}
    return json.dumps({"options": options, "method": choice.ensemble.method, "members": members, **facts})


def _check(path: Path, task: Task) -> None:
    """Reads back what was written, as a grader would."""
    written, sample = pd.read_csv(path, dtype=str, keep_default_na=False), task.submission.sample
    filled = list(task.submission.columns)
    if list(written) != list(sample) or len(written) != len(sample):
        fault = "its columns or rows are not the sample's"
    elif (written.drop(columns=filled).to_numpy() != sample.drop(columns=filled).astype(str).to_numpy()).any():
        fault = "its ids are not the sample's"
    elif task.metric.needs not in ("probabilities", "values", "ratings") or task.submission.layout == "label_list":
        return
    elif not np.isfinite(values := written[filled].apply(pd.to_numeric, errors="coerce").to_numpy(float)).all():
        fault = "it has values that are not numbers"
    elif task.metric.needs == "probabilities" and task.problem != "regression" and np.abs(values - 0.5).max() > 0.5:
        fault = "it has probabilities outside 0 to 1"
    else:
        return
    raise NoResult(f"The submission was not written, because {fault}.")
