"""Hands `mle` a sandbox, models and the recorder."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from graph_service.database.connection import Database
from graph_service.errors import BadInput, Cancelled, GroundgraphError
from graph_service.provenance.history import delete_run, find_run
from graph_service.provenance.recorder import GraphRecorder
from graph_service.provenance.records import Run
from graph_service.reasoning.budget import Budget
from graph_service.reasoning.consultation import Consultation
from graph_service.settings import Settings
from graph_service.tasks.script_sandbox import ScriptSandbox
from graph_service.tasks.workspaces import workspace
from mle.audit import Finding, audit
from mle.errors import BadTask, NoResult, Stopped
from mle.protocols import Models, Options, Result
from mle.task import Task, read_task
from mle.task.archives import Limits
from mle.task.files import sha256_of

UPLOAD_LIMITS = Limits(bytes=4 * 2**30, files=500_000)
_AUDIT_SHARE = 0.2  # of the time, for reading media files
_TOKENS_A_SCRIPT = 8000
_QUIET_S = 3


@dataclass(frozen=True)
class Request:
    """How to read a competition, and who is waiting for it."""

    source: Path
    metric: str | None = None
    targets: Sequence[str] = ()
    description: str = ""
    known_leaks: Sequence[Path] = ()
    limits: Limits | None = None
    on_progress: Callable[[str], object] = lambda line: None
    cancelled: threading.Event = field(default_factory=threading.Event)
    started: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class Audit:
    findings: list[dict[str, Any]]
    task: dict[str, Any]


def audit_only(settings: Settings, request: Request) -> Audit:
    with _own_errors(), TemporaryDirectory(prefix="groundgraph-") as folder:
        task = _read(request, Path(folder))
        return Audit([each.as_json() for each in _audit(settings, request, task, math.inf)], task.summary())


def compete(
    database: Database, request: Request, options: Options, out: Path, budget: Budget | None, *, resumable: bool = True
) -> Result:
    settings = database.settings
    from mle import pipeline

    command = f"{request.source.resolve()} {out.resolve()}" if resumable else None
    with _own_errors():
        pipeline.check_options(options, out)
    sandbox = ScriptSandbox()
    with workspace(settings.home, command) as place, _own_errors():
        task = _read(request, place.data, _earlier_output(database, request.source, out))
        request.on_progress(f"{task.name}: {task.kind}, {task.problem}; {task.metric.name}, {task.metric.direction}.")
        findings = _audit(settings, request, task, options.minutes * 60 * _AUDIT_SHARE)
        for line in (*task.notes, *(f"Leak: {each.detail}" for each in findings if each.is_leak)):
            request.on_progress(line)
        request.on_progress(f"Hashing {len(task.files.given):,} files.")
        script = options.script and options.script.is_file() and sha256_of(options.script)
        inputs = task.datasets, task.targets, task.metric.name, options.folds, options.seed, options.exploit_leaks
        run_id = place.run_id(ascii((inputs, script, findings)))
        models, spending = _models(database, budget or Budget(300_000, 2, options.minutes * 60), request.cancelled)
        recorder = GraphRecorder(database, run_id, on_progress=request.on_progress, spending=spending)
        with _recorded(recorder, request, task, findings, options.minutes, options.exploit_leaks):
            return pipeline.run(
                task, findings, options, run_id=run_id, work=place.work, out=out, sandbox=sandbox, recorder=recorder,
                models=models, cancelled=request.cancelled, spent_s=time.monotonic() - request.started,
            )  # fmt: skip


def reproduce(database: Database, run: Run, request: Request, out: Path, minutes: float) -> Result:
    from mle import pipeline

    if run.submission is None:
        raise BadInput(
            f"Run {run.id} made no submission, so there is nothing to reproduce. Its status is {run.status}."
        )
    if not request.source.exists():
        raise BadInput(f"The data of run {run.id} is no longer at {request.source}. Say where it is with --data.")
    if out.resolve() == Path(run.submission.path):
        raise BadInput(f"{out} is the original submission. Give another --out, so that the two can be compared.")
    (stored,) = database.run("runs/recipe", run=run.id)
    known_leaks = request.known_leaks or [path for path in map(Path, stored["known_leaks"]) if path.exists()]
    request = replace(
        request,
        metric=run.metric,
        targets=stored["targets"],
        description=stored["description"],
        known_leaks=known_leaks,
    )
    sandbox = ScriptSandbox()
    with workspace(database.settings.home, None) as place, _own_errors():
        pipeline.check_options(Options(minutes=minutes), out)
        ignored = [Path(run.submission.path), *_earlier_output(database, request.source, out)]
        task = _read(request, place.data, ignored)
        now = {each.sha256 for each in task.datasets}
        if changed := [each.name for each in run.datasets if each.sha256 not in now]:
            raise BadInput(f"{', '.join(changed)}: not as in run {run.id}, by SHA-256. Give the original with --data.")
        findings = _audit(database.settings, request, task, math.inf)
        recorder = GraphRecorder(database, place.run_id(run.id), on_progress=request.on_progress)
        with _recorded(recorder, request, task, findings, minutes, run.exploit_leaks, run.id):
            return pipeline.reproduce(
                task, findings, stored["recipe"], run_id=recorder.run, work=place.work, out=out, sandbox=sandbox,
                recorder=recorder, minutes=minutes, cancelled=request.cancelled,
            )  # fmt: skip


def _read(request: Request, folder: Path, ignored: Sequence[Path] = ()) -> Task:
    return read_task(
        request.source, folder, metric=request.metric, targets=request.targets, description=request.description,
        limits=request.limits, ignored=ignored,
    )  # fmt: skip


def _earlier_output(database: Database, source: Path, out: Path) -> list[Path]:
    """A submission that was written among the data is not data, and data is never written over."""
    if out.exists() and out.resolve().is_relative_to(source.resolve()):
        if not database.run("runs/named", submission=sha256_of(out)):
            raise BadInput(f"{out} is one of the competition's own files. Give another --out.")
        return [out]
    return []


def _audit(settings: Settings, request: Request, task: Task, seconds: float) -> list[Finding]:
    said = time.monotonic()

    def on_progress(what: str, done: int, total: int) -> None:
        nonlocal said
        if request.cancelled.is_set():
            raise Stopped("The task was cancelled.")
        if time.monotonic() > said + _QUIET_S:
            said = time.monotonic()
            request.on_progress(f"{what}: {done:,} of {total:,}")

    own = [path for path in [settings.home / "known_leaks.yaml"] if path.exists()]
    return audit(task, registries=[*own, *request.known_leaks], seconds=seconds, on_progress=on_progress)


@contextmanager
def _recorded(
    recorder: GraphRecorder, request: Request, task: Task, findings: Sequence[Finding], minutes: float,
    exploit_leaks: bool, reproduces: str | None = None,
) -> Iterator[None]:  # fmt: skip
    """A run that is refused before it starts, as for too few rows, leaves no record."""
    recorder.open(
        task, findings, minutes=minutes, reproduces=reproduces, exploit_leaks=exploit_leaks,
        source=str(request.source.resolve()), targets_given=list(request.targets),
        description_given=request.description, known_leaks=[str(path.resolve()) for path in request.known_leaks],
    )  # fmt: skip
    try:
        yield
    except BaseException:
        if find_run(recorder.database, recorder.run).split is None:
            delete_run(recorder.database, recorder.run)
        raise


def _models(
    database: Database, budget: Budget, cancelled: threading.Event
) -> tuple[Models, Callable[[], dict[str, Any]]]:
    consultation = Consultation(database.settings, budget, cancelled=cancelled, database=database)
    told = 0

    def spending() -> dict[str, Any]:
        nonlocal told
        steps, told = consultation.steps[told:], len(consultation.steps)
        costs = [step.cost_usd for step in steps if step.tokens]
        return {
            "model": steps[-1].model if steps else None,
            "tokens": sum(step.tokens for step in steps),
            "cost_usd": None if None in costs else sum(filter(None, costs), 0.0),
        }

    standard = consultation.as_function("standard", "write or repair a script", max_tokens=_TOKENS_A_SCRIPT)
    strong = consultation.as_function("strong", "refine a script", max_tokens=_TOKENS_A_SCRIPT)
    return Models(standard, strong), spending


@contextmanager
def _own_errors() -> Iterator[None]:
    """`mle` imports nothing of ours, so its errors join the tree here."""
    try:
        yield
    except BadTask as error:
        raise BadInput(str(error)) from error
    except Stopped as error:
        raise Cancelled(str(error)) from error
    except NoResult as error:
        raise GroundgraphError(str(error)) from error
