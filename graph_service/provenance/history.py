"""Reads runs, and what they teach."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from neo4j.time import DateTime
from pydantic import TypeAdapter

from graph_service.database.connection import Database, call
from graph_service.errors import BadInput, NotFound
from graph_service.provenance.records import Attempt, Fix, LeakyRun, LineageStep, ModelCall, Run

T = TypeVar("T")


def list_runs(
    database: Database, *, competition: str | None, limit: int, offset: int = 0, ids: Sequence[str] | None = None
) -> list[Run]:
    if limit < 0 or offset < 0:
        raise BadInput("The limit and the offset must be 0 or more.")
    rows = database.run("runs/list", ids=ids, competition=competition, limit=limit, offset=offset)
    return [_read(Run, row["run"]) for row in rows]


def find_run(database: Database, name: str) -> Run:
    """By its id or its submission's SHA-256, or the start of either. Of several with one, the latest original."""
    ids = [row["id"] for row in database.run("runs/named", submission=name)]
    runs = list_runs(database, competition=None, limit=len(ids), ids=ids)
    if not runs:
        raise NotFound.among(
            "run or submission", name, (run.id for run in list_runs(database, competition=None, limit=200))
        )
    if len({run.submission.sha256 if run.submission else run.id for run in runs}) > 1:
        raise BadInput(f'"{name}" is the start of several: {", ".join(ids[:5])}. Give more of it.')
    return next((run for run in runs if not run.reproduces), runs[0])


def attempts(database: Database, run: str) -> list[Attempt]:
    found = []
    for (stored,) in database.run("runs/attempts", run=run):
        # One that ran out of time may have been scored once the run was resumed.
        if score := stored["scored"]:
            stored |= {"score": score["value"], "standard_error": score["standard_error"], "error": None}
            stored["fold_scores"] = score["folds"]
        found.append(_read(Attempt, stored))
    return found


def model_calls(database: Database, run: str) -> list[ModelCall]:
    return [_read(ModelCall, row["asked"]) for row in database.run("runs/model_calls", run=run)]


def lineage(database: Database, submission: str) -> list[LineageStep]:
    return [LineageStep(*row) for row in call(database, "lineage", submission=submission)]


def leaky_runs(database: Database, kind: str | None) -> list[LeakyRun]:
    return [LeakyRun(*row) for row in call(database, "leaks", kind=kind)]


def fixes(database: Database, error: str, *, exact: bool = False) -> list[Fix]:
    return [Fix(*row) for row in call(database, "fixes", error=error, exact=exact)]


def delete_run(database: Database, run: str) -> None:
    database.write(lambda transaction: transaction.run("runs/delete", run=run))


def _read(kind: type[T], stored: dict[str, Any]) -> T:
    plain = {key: value.to_native() if isinstance(value, DateTime) else value for key, value in stored.items()}
    record: T = _adapter(kind).validate_python(plain)
    return record


_adapter: Any = cache(TypeAdapter)
