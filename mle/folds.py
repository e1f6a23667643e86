"""Splits the training rows so that held-out rows stand to the rest as the test rows stand to all of them."""

import heapq
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mle.audit.findings import Safeguards, joined
from mle.errors import BadTask
from mle.metrics import Array
from mle.task import Task

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Fold:
    """Row numbers of `task.train`."""

    fit: Array
    held: Array


@dataclass(frozen=True)
class Split:
    folds: tuple[Fold, ...]
    description: str
    by_time: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def held(self) -> Array:
        """Every scored row, fold by fold. Out-of-fold predictions are in this order."""
        return np.concatenate([fold.held for fold in self.folds])

    @property
    def numbers(self) -> Array:
        """The fold of each row of `held`."""
        return np.repeat(np.arange(len(self.folds)), [len(fold.held) for fold in self.folds])


def make_split(task: Task, safeguards: Safeguards, count: int, seed: int) -> Split:
    rows = np.flatnonzero(safeguards.keep)
    if len(rows) < FEWEST_ROWS:
        why = "" if safeguards.keep.all() else " once those that leak are left out (--exploit-leaks keeps them)"
        raise BadTask(f"{task.name} has {len(rows)} training rows{why}. A score needs at least {FEWEST_ROWS}.")
    if safeguards.time_column and task.train[safeguards.time_column].iloc[rows].nunique() > 3:
        return _by_time(task, safeguards.time_column, rows, count)
    stretches = _stretches(task, rows)
    given = None if safeguards.groups is None else safeguards.groups[rows]
    groups = joined([each for each in (stretches, given) if each is not None])
    how, warnings = "" if groups is None else ", with related rows kept together", []
    if stretches is not None:
        how = f", in stretches of {task.time_column} as long as the test's"
    if groups is not None and np.bincount(groups).max() > 0.8 * len(rows):
        groups, how = None, ""
        warnings.append("Nearly all training rows are related, so the folds part them: the score may be too good.")
    numbers = _deal(np.arange(len(rows)) if groups is None else groups, _strata(task, rows), count, seed)
    folds = tuple(Fold(rows[numbers != number], rows[numbers == number]) for number in np.unique(numbers))
    return Split(folds, f"{len(folds)} stratified folds{how}", warnings=tuple(warnings))


def _strata(task: Task, rows: Array) -> Array:
    truth = task.truth[rows]
    if task.problem == "regression":
        return np.asarray(pd.Series(truth[:, 0]).rank(method="min") * 10 // (len(rows) + 1))
    if task.problem == "text":
        return np.zeros(len(rows))
    return np.unique(truth, axis=0, return_inverse=True)[1].ravel()


def _deal(groups: Array, strata: Array, count: int, seed: int) -> Array:
    """Each group to the lightest fold: the largest first, and those of one size stratum by stratum."""
    _, first, inverse, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), strata[first], -sizes))
    loads, fold_of = [(0, number) for number in range(count)], np.empty(len(sizes), dtype=int)
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        load, fold_of[group] = loads[0]
        heapq.heapreplace(loads, (load + size, loads[0][1]))
    return np.asarray(fold_of[inverse])


def _by_time(task: Task, column: str, rows: Array, count: int) -> Split:
    """The latest windows, each as long as the test's where the history allows, and each learned from its past."""
    steps = task.train[column].iloc[rows].rank(method="dense").fillna(1).to_numpy(int) - 1
    total, horizon = int(steps.max()) + 1, max(1, task.test[column].nunique())
    spare = max(2, total * 6 // 10)
    count = min(count, max(2, spare // horizon))
    length = min(horizon, spare // count)
    starts = [total - length * back for back in range(count, 0, -1)]
    folds = tuple(Fold(rows[steps < start], rows[(steps >= start) & (steps < start + length)]) for start in starts)
    warning = (
        f"The test looks {horizon} steps of {column} ahead, but the history is long enough to validate only {length}: "
        "the test's score may well be worse."
    )
    description = f"{count} folds by {column}, each the {length} steps after its training rows"
    return Split(folds, description, by_time=True, warnings=(warning,) if length < 0.8 * horizon else ())


def _stretches(task: Task, rows: Array) -> Array | None:
    """Where the test fills long gaps in the training times, a row's neighbours in time must be held out with it."""
    if task.time_column is None:
        return None
    known, wanted = task.train[task.time_column].iloc[rows], task.test[task.time_column]
    if known.isna().any() or wanted.isin(known).mean() > 0.1:
        return None
    times, steps = np.unique(known.to_numpy(), return_inverse=True)
    gaps = np.unique(np.searchsorted(times, wanted.dropna().unique()), return_counts=True)[1]
    length = int(np.median(gaps)) if len(gaps) > 2 else 0
    return np.asarray(steps // length) if 3 <= length <= len(times) // 10 else None
