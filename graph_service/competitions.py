"""`Competitions`: the Python API for machine-learning runs, and the one way in for the doors."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graph_service.database.connection import Database
from graph_service.provenance import history
from graph_service.provenance.prov_json import prov_document
from graph_service.provenance.records import Attempt, Fix, LeakyRun, LineageStep, ModelCall, Run
from graph_service.settings import Settings
from graph_service.world import default_database
from mle.protocols import Options, Result

if TYPE_CHECKING:
    from graph_service.reasoning.budget import Budget
    from graph_service.tasks.competitions import Audit

File = str | os.PathLike[str]
Progress = Callable[[str], object]


def _quietly(line: str) -> None:
    pass


class Competitions:
    """A run is named by its id or its submission's SHA-256, or the first 6 characters or more of either."""

    def __init__(self, database: Database | None = None) -> None:
        self._database = database

    @property
    def database(self) -> Database:
        return self._database or default_database()

    def audit(
        self, source: File, *, metric: str | None = None, targets: Sequence[str] = (),
        known_leaks: Sequence[File] = (), on_progress: Progress = _quietly,
    ) -> "Audit":  # fmt: skip
        """Reads a folder or an archive, and checks it for leaks. It needs no database, and stores nothing."""
        from graph_service.tasks.competitions import Request, audit_only

        request = Request(Path(source), metric, targets, "", list(map(Path, known_leaks)), on_progress=on_progress)
        return audit_only(self._database.settings if self._database else Settings.from_environment(), request)

    def run(
        self, source: File, out: File, *, metric: str | None = None, targets: Sequence[str] = (), description: str = "",
        known_leaks: Sequence[File] = (), script: File | None = None, budget: "Budget | None" = None,
        uploaded: bool = False, on_progress: Progress = _quietly, cancelled: threading.Event | None = None,
        **options: Any,
    ) -> Result:  # fmt: skip
        """Writes a submission to `out`. `options` are those of `mle.protocols.Options`, such as `minutes`.

        The same call resumes an interrupted run. What was `uploaded` has tighter limits, and nothing of it is kept.
        """
        database, started = self.database, time.monotonic()  # loading pandas counts against the time, too
        from graph_service.tasks.competitions import UPLOAD_LIMITS, Request, compete

        request = Request(
            Path(source), metric, targets, description, list(map(Path, known_leaks)),
            UPLOAD_LIMITS if uploaded else None, on_progress, cancelled or threading.Event(), started,
        )  # fmt: skip
        chosen = Options(script=None if script is None else Path(script), **options)
        return compete(database, request, chosen, Path(out), budget, resumable=not uploaded)

    def reproduce(
        self, run: str, out: File, *, source: File | None = None, minutes: float = 60, on_progress: Progress = _quietly,
        cancelled: threading.Event | None = None,
    ) -> Result:  # fmt: skip
        """Runs a submission's stored scripts again, on data with the same hashes. No model is called."""
        from graph_service.tasks.competitions import Request, reproduce

        found = self.find(run)
        request = Request(
            Path(source or found.source), on_progress=on_progress, cancelled=cancelled or threading.Event()
        )
        return reproduce(self.database, found, request, Path(out), minutes)

    def runs(self, competition: str | None = None, *, limit: int = 100, offset: int = 0) -> list[Run]:
        """Newest first."""
        return history.list_runs(self.database, competition=competition, limit=limit, offset=offset)

    def find(self, run: str) -> Run:
        return history.find_run(self.database, run)

    def attempts(self, run: str) -> list[Attempt]:
        return history.attempts(self.database, self.find(run).id)

    def model_calls(self, run: str) -> list[ModelCall]:
        return history.model_calls(self.database, self.find(run).id)

    def lineage(self, run: str) -> list[LineageStep]:
        """How its submission was made."""
        return history.lineage(self.database, self.find(run).id)

    def leaky_runs(self, kind: str | None = None) -> list[LeakyRun]:
        """Which runs used data with a leak, whether or not they knew."""
        return history.leaky_runs(self.database, kind)

    def fixes(self, error: str) -> list[Fix]:
        """Which patches fixed this error before, the most proven first."""
        return history.fixes(self.database, error)

    def prov_json(self, run: str) -> dict[str, Any]:
        return prov_document(self.database, self.find(run).id)

    def delete(self, run: str) -> Run:
        """Removes its record, and what it taught about errors. Its files stay."""
        found = self.find(run)
        history.delete_run(self.database, found.id)
        return found
