"""The two ways in: `run` and `reproduce`. `mle.protocols` says what they are handed."""

import hashlib
import json
import math
import platform
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from mle.attempts import Attempt, Workshop
from mle.audit.findings import Finding
from mle.checks import check_submission
from mle.clock import Clock
from mle.ensemble import combine
from mle.errors import BadTask, NoResult, Stopped
from mle.pretrained import fetch, has_gpu
from mle.protocols import Models, Options, Recorder, Result, RunEnded, RunStarted, Sandbox, Submitted
from mle.runner import Program, written_whole
from mle.scoring import score, score_of_guessing
from mle.search import Choice, Search
from mle.study import Study
from mle.task import Task

_LIBRARIES = "numpy pandas scipy scikit-learn lightgbm xgboost catboost pillow torch torchvision timm transformers"
_LONGEST_SCRIPT = 1_000_000
_NO_MODELS = Models()
Chooser = Callable[[Workshop], tuple[Choice | None, list[str]]]


def run(
    task: Task,
    findings: Sequence[Finding],
    options: Options,
    *,
    run_id: str,
    work: Path,
    out: Path,
    sandbox: Sandbox,
    recorder: Recorder,
    models: Models = _NO_MODELS,
    cancelled: threading.Event | None = None,
    spent_s: float = 0.0,
) -> Result:
    """Writes the submission to `out`, and out-of-fold predictions beside it. Raises BadTask, NoResult or Stopped."""
    check_options(options, out)
    clock, own_script = Clock(options.minutes * 60, spent_s, cancelled), _read_script(options.script)

    def search(shop: Workshop) -> tuple[Choice | None, list[str]]:
        searcher = Search(shop)
        return searcher.run(own_script), searcher.warnings

    return _conduct(
        search, Study(task, findings, options, work.resolve()), run_id, work, out, clock, sandbox, recorder, models
    )


def reproduce(
    task: Task,
    findings: Sequence[Finding],
    recipe: str,
    *,
    run_id: str,
    work: Path,
    out: Path,
    sandbox: Sandbox,
    recorder: Recorder,
    minutes: float = 60.0,
    cancelled: threading.Event | None = None,
) -> Result:
    """Runs a submission's scripts again on the same folds. The result's warnings say what came out differently."""
    made = json.loads(recipe)
    options = Options(minutes=minutes, repairs=0, refinements=0, **made["options"])
    check_options(options, out)
    clock = Clock(minutes * 60, 0.0, cancelled)

    def repeat(shop: Workshop) -> tuple[Choice | None, list[str]]:
        for member in made["members"]:
            try:
                weights = {
                    name: clock.within(clock.left, partial(fetch, name, at))
                    for name, at in member["pretrained"].items()
                }
            except (OSError, ValueError) as error:
                raise NoResult(f"The weights that {member['strategy']} used could not be fetched: {error}") from error
            program = Program(member["script"], weights, member["gpu"] and has_gpu())
            if not shop.work_on(Attempt(member["strategy"], program, "reproduction"), share=1.0):
                return None, []
        ensemble = combine(shop.study, [each.predictions for each in shop.successes], made["method"])
        changed = [f"{name} was {was}" for name, was in made["libraries"].items() if shop.libraries.get(name) != was]
        return Choice(shop.successes, ensemble), [f"Libraries have changed: {', '.join(changed)}."] if changed else []

    study = Study(task, findings, options, work.resolve())
    return _conduct(repeat, study, run_id, work, out, clock, sandbox, recorder, _NO_MODELS, made["sha256"])


def check_options(options: Options, out: Path) -> None:
    if not (math.isfinite(options.minutes) and options.minutes > 0):
        raise BadTask(f"--minutes is {options.minutes}. Give a number above 0.")
    for name, least in {"folds": 2, "refinements": 0, "repairs": 0, "seed": 0, "cores": 1}.items():
        if (value := getattr(options, name)) is not None and not least <= value < 2**31:
            raise BadTask(f"--{name} is {value}. Give a whole number from {least} up.")
    if out.is_dir() or not out.parent.is_dir():
        raise BadTask(f"The submission cannot be written to {out}. Give a file's name in a folder that exists.")


def _read_script(path: Path | None) -> str | None:
    if path is None:
        return None
    try:
        if path.stat().st_size > _LONGEST_SCRIPT:
            raise BadTask(f"{path} is over {_LONGEST_SCRIPT:,} bytes. --script takes one Python file.")
        content = path.read_bytes()
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise BadTask(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise BadTask(f"{path} is not UTF-8 text. Save the script as UTF-8.") from error
    if not text.strip() or "\0" in text or path.suffix == ".ipynb":
        raise BadTask(f"{path} is not a Python script. --script takes one .py file; export a notebook first.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip() + "\n"


def _libraries() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _conduct(
    choose: Chooser,
    study: Study,
    run_id: str,
    work: Path,
    out: Path,
    clock: Clock,
    sandbox: Sandbox,
    recorder: Recorder,
    models: Models,
    expected_sha256: str | None = None,
) -> Result:
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout:
        raise BadTask(f"The run {run_id} is already going on. Wait for it to end, or stop it.") from None
    with lock:
        shop = Workshop(run_id, study, work.resolve(), clock, sandbox, recorder, models, _libraries())
        recorder.record(
            RunStarted(
                options=study.options,
                metric=study.metric.name,
                higher_is_better=study.metric.higher_is_better,
                split=study.split.description,
                libraries=shop.libraries,
                leak_handling=study.leak_handling,
                resumed=(work / "scripts").exists(),
            )
        )
        try:
            study.link_media(clock)
            choice, warnings = choose(shop)
            if choice is None:
                raise NoResult(_why_nothing(shop))
            result = _submit(shop, choice, out, warnings, expected_sha256)
        except BaseException as error:
            stopped = isinstance(error, Stopped | KeyboardInterrupt | SystemExit)
            recorder.record(
                RunEnded(status="interrupted" if stopped else "failed", seconds=clock.spent, reason=str(error))
            )
            raise
        finally:
            shop.runner.clean_up()
    recorder.record(RunEnded(status="succeeded", seconds=result.seconds, warnings=result.warnings))
    return result


def _why_nothing(shop: Workshop) -> str:
    if not shop.failures:
        why = "The time ran out first. Allow more --minutes."
        return "No script was run, so there is no submission. " + (
            why if shop.study.brief["features"] or shop.study.task.media_columns else "No column is left to learn from."
        )
    reasons = [f"{strategy} ({failure.kind}): {failure.message}" for strategy, failure in shop.failures[-5:]]
    advice = ["Allow more --minutes."] if any(failure.kind == "timeout" for _, failure in shop.failures) else []
    return "\n".join(["No script gave valid predictions, so there is no submission.", *reasons, *advice])


def _submit(shop: Workshop, choice: Choice, out: Path, warnings: list[str], expected_sha256: str | None) -> Result:
    study, task, ensemble, leaked = shop.study, shop.study.task, choice.ensemble, shop.study.safeguards.leaked
    predictions, scored = ensemble.predictions.test.copy(), score(study, ensemble.predictions.held, resamples=100)
    if len(leaked):
        predictions[leaked.index.to_numpy(int)] = task.as_predictions(leaked)
    with written_whole(out) as path:
        task.to_submission(predictions).to_csv(path, index=False, lineterminator="\n")
        check_submission(path, task)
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
    both: dict[str, Any] = {
        "sha256": sha256,
        "standard_error": scored.standard_error,
        "weights": weights,
        "out_of_fold": out_of_fold,
    }
    shop.recorder.record(
        Submitted(
            path=out,
            rows=len(task.test),
            score=scored.value,
            method=how,
            recipe=_recipe(shop, choice, sha256),
            leaked_rows=len(leaked),
            **both,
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
        **both,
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
