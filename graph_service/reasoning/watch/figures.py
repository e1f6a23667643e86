"""Each model's figures and their limits, kept in the graph so that every process adds to the same ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graph_service.database.connection import Database, Queries, Transaction
from graph_service.errors import BadInput, NotFound
from graph_service.reasoning.watch.events import add_event
from graph_service.reasoning.watch.measures import (
    RECENT,
    USUAL_LIMITS,
    Measure,
    Sample,
    is_a_deviation,
    is_past_limit,
    level_of,
)


@dataclass(frozen=True)
class Figure:
    model: str
    measure: Measure
    samples: int
    mean: float
    """Of all samples."""
    recent_samples: int
    level: float
    """Of the recent samples: a deviation's median, or else a share."""
    worst: float | None
    """The largest recent deviation."""
    limit: float
    past_limit: bool


def add_samples(transaction: Transaction, samples: Sequence[Sample]) -> None:
    """Under the lock, so each crossing of a limit is one event however many processes see it."""
    limits, stored = read_limits(transaction), _stored(transaction, sorted({each.model for each in samples}))
    figures = {(each["model"], each["measure"]): each for each in stored}
    for model, measure, value in samples:
        empty = {"model": model, "measure": measure, "samples": 0, "total": 0.0, "recent": [], "past_limit": False}
        figure = figures.setdefault((model, measure), empty)
        recent, was = [*figure["recent"][1 - RECENT :], float(value)], figure["past_limit"]
        figure |= {"samples": figure["samples"] + 1, "total": figure["total"] + value, "recent": recent}
        figure["past_limit"] = is_past_limit(measure, recent, limits[measure], was=was)
        if figure["past_limit"] != was:
            _announce(transaction, _figure(figure, limits))
    transaction.run("models/store_figures", figures=list(figures.values()))


def list_figures(queries: Queries, model: str | None) -> list[Figure]:
    limits = read_limits(queries)
    figures = [_figure(each, limits) for each in _stored(queries, None if model is None else [model])]
    return sorted(figures, key=lambda each: (each.model, list(limits).index(each.measure)))


def reset_figures(database: Database, model: str) -> None:
    def reset(transaction: Transaction) -> None:
        transaction.run("models/lock")
        if not transaction.run("models/reset_figures", model=model)[0]["deleted"]:
            raise NotFound.among("model", model, {each["model"] for each in _stored(transaction, None)})

    database.write(reset)


def read_limits(queries: Queries) -> dict[Measure, float]:
    return USUAL_LIMITS | dict(queries.run("models/limits"))


def set_limit(database: Database, measure: str, value: float) -> None:
    known = next((each for each in USUAL_LIMITS if each == measure), None)
    if known is None:
        raise NotFound.among("measure", measure, USUAL_LIMITS)
    if is_a_deviation(known) and not 0 <= value < math.inf:
        raise BadInput(f"The limit on {measure} is a finite number, 0 or more.")
    if not is_a_deviation(known) and not 0 < value <= 1:
        raise BadInput(f"The limit on {measure} is a share above 0 and at most 1, such as 0.2.")

    def change(transaction: Transaction) -> None:
        transaction.run("models/lock")
        transaction.run("models/set_limit", measure=measure, value=float(value))

    database.write(change)


def _stored(queries: Queries, models: Sequence[str] | None) -> list[dict[str, Any]]:
    return [each for [each] in queries.run("models/figures", models=models)]


def _figure(stored: dict[str, Any], limits: dict[Measure, float]) -> Figure:
    measure, recent = stored["measure"], stored["recent"]
    return Figure(
        model=stored["model"],
        measure=measure,
        samples=stored["samples"],
        mean=stored["total"] / stored["samples"],
        recent_samples=len(recent),
        level=level_of(measure, recent),
        worst=max(recent) if is_a_deviation(measure) else None,
        limit=limits[measure],
        past_limit=stored["past_limit"],
    )


def _announce(transaction: Transaction, figure: Figure) -> None:
    summary = (
        f"{figure.model}: {figure.measure} is {figure.level:.3g} over the last {figure.recent_samples} samples, "
        f"{'past' if figure.past_limit else 'back within'} its limit of {figure.limit:g}."
    )
    add_event(transaction, "model.past_limit" if figure.past_limit else "model.recovered", summary, figure)
