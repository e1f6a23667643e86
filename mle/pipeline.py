"""The two ways in: `run` and `reproduce`. Both raise the errors of `mle.errors`.

The caller reads and audits the task, and records its datasets and findings. `spent_s` is the time that this took, which
counts against `options.minutes`. `work` is a folder of this run's own: calling `run` again with the same folder and
`run_id` resumes, and may repeat events, which have the same ids as before. `recipe` is `Submitted.recipe`.
"""

import json
import math
import platform
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import metadata
from pathlib import Path

from filelock import FileLock, Timeout

from mle.attempts import Attempt, Workshop
from mle.audit.findings import Finding
from mle.clock import Clock
from mle.ensemble import combine
from mle.errors import BadTask, NoResult, Stopped
from mle.events import Recorder, RunEnded, RunStarted
from mle.pretrained import fetch, has_gpu
from mle.protocols import Models, Options, Result, Sandbox
from mle.runner import Program
from mle.search import Choice, Search
from mle.study import Study
from mle.submission import submit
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
    """Writes the submission to `out`, and out-of-fold predictions beside it."""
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
                split=study.split.description,
                libraries=shop.libraries,
                resumed=(work / "scripts").exists(),
            )
        )
        try:
            study.link_media(clock)
            choice, warnings = choose(shop)
            if choice is None:
                raise NoResult(_why_nothing(shop))
            result = submit(shop, choice, out, warnings, expected_sha256)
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
