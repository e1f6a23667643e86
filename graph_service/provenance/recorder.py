"""Writes a run's events as they happen, one transaction each. An event that comes twice changes nothing."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, assert_never

import orjson

from graph_service import __version__
from graph_service.database.connection import Database
from graph_service.provenance.history import fixes
from mle import events

if TYPE_CHECKING:
    from mle.audit import Finding
    from mle.task import Task

_GRACE_S = 120
_MOST_REMEMBERED_PATCHES = 10


class GraphRecorder:
    """`spending` gives the model, tokens and cost of the calls since it was last asked."""

    def __init__(
        self,
        database: Database,
        run: str,
        *,
        on_progress: Callable[[str], object] = lambda line: None,
        spending: Callable[[], Mapping[str, Any]] = dict,
    ) -> None:
        self.database, self.run = database, run
        self._on_progress, self._spending = on_progress, spending
        self._last_call: str | None = None
        self._calls: dict[str, str | None] = {}

    def open(
        self, task: "Task", findings: Sequence["Finding"], *, minutes: float, reproduces: str | None, **facts: Any
    ) -> None:
        summary, targets = task.summary(), list(task.targets)
        shown = ("kind", "problem", "targets", "metric", "higher_is_better", "metric_source", "train_rows", "test_rows")
        # Rewording the description makes no other data of it.
        audited = sorted({each.sha256 for each in task.datasets if not each.name.lower().endswith((".md", ".txt"))})
        stored = []
        for found in (finding.as_json() for finding in findings):
            identity = orjson.dumps([audited, targets, found["kind"], found["columns"], found["is_leak"]])
            stored.append({"id": hashlib.sha256(identity).hexdigest()[:24], "targets": targets, **found})
        self._write(
            "open",
            properties={"competition": task.name, "minutes": minutes, **{key: summary[key] for key in shown}, **facts},
            seconds=min(minutes, 1e6) * 60 + _GRACE_S,
            datasets=[asdict(each) for each in task.datasets],
            audited=audited,
            findings=stored,
            reproduces=reproduces,
        )

    def record(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                versions = {**event.libraries, "groundgraph": __version__}
                self._update(
                    {"split": event.split, "folds": event.options.folds, "seed": event.options.seed},
                    libraries=[{"name": name, "version": version} for name, version in versions.items()],
                )
                self._on_progress(f"{'Resuming' if event.resumed else 'Starting'} run {self.run}: {event.split}.")
            case events.AttemptStarted():
                self._calls[event.attempt] = self._last_call
                self._write("attempt", **asdict(event), written_by=self._last_call if event.origin == "model" else None)
            case events.Patched():
                asked = self._calls.get(event.attempt) if event.by == "model" else None
                self._write("patch", **asdict(event), written_by=asked)
            case events.AttemptFailed():
                self._write("failure", **asdict(event))
            case events.PatchWorked():
                self._write("patch_worked", **asdict(event))
            case events.Scored():
                self._write("score", **asdict(event) | {"fold_scores": list(map(float, event.fold_scores))})
            case events.ModelCalled():
                stated = asdict(event) | dict(self._spending())
                self._last_call = stated.pop("call")
                self._write("model_call", id=event.call, attempt=stated.pop("attempt"), properties=stated)
            case events.Submitted():
                stated = asdict(event) | {name: str(getattr(event, name).resolve()) for name in ("path", "out_of_fold")}
                self._write("submission", weights=stated.pop("weights"), properties=stated)
            case events.Progress():
                best = "" if event.best_score is None else f", best {event.best_score:.5g}"
                line = f"[{event.seconds:.0f} of {event.seconds_allowed:.0f} s{best}] {event.message}"
                self._update({"progress": line})
                self._on_progress(line)
            case events.RunEnded():
                stated = asdict(event) | {"warnings": list(event.warnings), "reason": event.reason or None}
                self._update(stated | {"progress": None})
            case _:
                assert_never(event)

    def patches_that_fixed(self, signature: str) -> Sequence[str]:
        return [fix.diff for fix in fixes(self.database, signature, exact=True)[:_MOST_REMEMBERED_PATCHES]]

    def _update(self, properties: dict[str, Any], libraries: Sequence[dict[str, str]] = ()) -> None:
        self._write("update", properties=properties, libraries=list(libraries))

    def _write(self, name: str, **parameters: Any) -> None:
        self.database.write(lambda transaction: transaction.run(f"runs/{name}", run=self.run, **parameters))
