"""The measurements that the checks share."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact, rankdata

from mle.audit.findings import Finding, Remedy
from mle.metrics import Array
from mle.task import Task

SURE = 0.9
"""Labels that agree this far beyond chance, from 0 to 1, are given away."""

_FEWEST_ROWS, _MOST_ROWS = 30, 50_000


class Evidence:
    """One task under audit. A key is a number for each row, equal where rows are, and -1 where it is missing."""

    def __init__(self, task: Task, seconds: float, on_progress: Callable[[str, int, int], object]) -> None:
        self.task, self.train, self.test = task, task.train, task.test
        self.deadline, self.on_progress = time.monotonic() + seconds, on_progress
        self.leaked_test = np.zeros(len(self.test), dtype=bool)
        self.leaking_train = np.zeros(len(self.train), dtype=bool)
        self.contents: dict[str, Array] = {}
        """Keys of the media columns' files, by their bytes."""

    def keys(self, columns: Sequence[str]) -> tuple[Array, Array]:
        """For train and for test. Missing values equal each other."""
        key = np.zeros(len(self.train) + len(self.test), dtype=np.int64)
        for column in columns:
            values = self.contents.get(column)
            if values is None:
                values = pd.concat([self.train[column], self.test[column]], ignore_index=True)
            codes = pd.factorize(values)[0] + 1
            key = pd.factorize(key * (int(codes.max()) + 1) + codes)[0]
        return key[: len(self.train)], key[len(self.train) :]

    @cached_property
    def labels(self) -> Array:
        """A key for each training row's targets."""
        return np.asarray(self.train.groupby(list(self.task.targets), sort=False).ngroup())

    def agreement(self, key: Array) -> tuple[int, float]:
        """How many pairs of training rows share a key, and how far beyond chance their labels are the same."""
        first, second = pairs(key)
        return len(first), _beyond_chance(self.labels, first, second)

    def likeness(self, first: Array, second: Array) -> float:
        """The share of a target's variance that these pairs of rows have in common; the most of any target."""
        return max(
            1 - float(np.mean((target[first] - target[second]) ** 2)) / (2 * float(target.var()))
            if self.task.problem == "regression" and target.var()
            else _beyond_chance(target, first, second)
            for target in self._targets
        )

    def power(self, column: str) -> float:
        """How well one column tells a target, from 0 to 1, by the likeness of rows that are neighbours in it.

        This is Chatterjee's coefficient in spirit: it fits nothing, and suits numbers, categories and gaps alike.
        """
        values = self.train[column].iloc[self._different_rows]
        if column == self.task.id:
            values = pd.to_numeric(values, errors="coerce")
        elif column in self.test and self.test[column].head(2000).isin(values).mean() < 0.2 and values.nunique() > 5:
            values = values.drop_duplicates()  # remembering a value tells nothing where test has new ones
        order = values.index.to_numpy()[np.argsort(pd.factorize(values, sort=True)[0], kind="stable")]
        return self.likeness(order[:-1], order[1:]) if len(order) >= _FEWEST_ROWS else 0.0

    def leak_by_key(self, kind: str, columns: Sequence[str], ours: Array, theirs: Array, detail: str) -> Finding:
        """The leak of test rows whose key a training row has. Later checks do not count those rows again."""
        matched, sources = matches(ours, theirs), matches(theirs, ours)
        self.leaked_test |= matched
        self.leaking_train |= sources
        # With those rows out, test has no twins in train, so a fold must have none either.
        groups = apart_where_missing(ours) if len(pairs(ours)[0]) else None
        remedy = Remedy(drop_rows=np.flatnonzero(sources), groups=groups, leaked=self.labels_by_key(ours, theirs))
        return Finding(kind, True, tuple(columns), int(matched.sum()), detail, remedy)

    def labels_by_key(self, ours: Array, theirs: Array) -> pd.DataFrame:
        """For the test rows whose training rows of the same key all have one label."""
        known = pd.DataFrame({"key": ours, "label": self.labels}).drop_duplicates()
        known = known[(known["key"] >= 0) & ~known["key"].duplicated(keep=False)]
        places = pd.Index(known["key"]).get_indexer(theirs)
        rows = np.flatnonzero(places >= 0)
        return self.train[list(self.task.targets)].iloc[known.index[places[rows]]].set_axis(rows)

    @cached_property
    def _different_rows(self) -> Array:
        """In random order. Repeated rows would make every column seem to tell the label."""
        rows = np.random.default_rng(0).permutation(len(self.train))[:_MOST_ROWS]
        repeats = self.train.iloc[rows].duplicated([*self.task.features[:100], *self.task.targets]).to_numpy()
        return rows[~repeats] if (~repeats).sum() >= _FEWEST_ROWS else rows

    @cached_property
    def _targets(self) -> list[Array]:
        if self.task.problem == "regression":
            return [rankdata(column) for column in self.task.truth.T[:20]]
        return (
            [column.astype(int) for column in self.task.truth.T[:20]] if len(self.task.targets) > 1 else [self.labels]
        )


def pairs(key: Array) -> tuple[Array, Array]:
    """Each row with the next that has its key."""
    shuffled = np.random.default_rng(0).permutation(len(key))
    order = shuffled[np.argsort(key[shuffled], kind="stable")]
    same = (key[order[:-1]] == key[order[1:]]) & (key[order[1:]] >= 0)
    return order[:-1][same], order[1:][same]


def matches(among: Array, key: Array) -> Array:
    return np.asarray(np.isin(key, among) & (key >= 0))


def has_twin(key: Array) -> Array:
    return np.asarray(pd.Series(key).duplicated(keep=False) & (key >= 0))


def apart_where_missing(key: Array) -> Array:
    return np.where(key >= 0, key, key.max() + 1 + np.arange(len(key)))


def more_than_coincidence(ours: Array, theirs: Array) -> bool:
    """Whether test rows match a training row more often than training rows match each other."""
    inside, across = int(has_twin(ours).sum()), int(matches(ours, theirs).sum())
    table = [[across, len(theirs) - across], [inside, len(ours) - inside]]
    # Large samples make slight differences significant, so the difference must be large too.
    return (
        across / len(theirs) > 1.5 * inside / len(ours)
        and fisher_exact(np.array(table), alternative="greater")[1] < 0.005
    )


def _beyond_chance(labels: Array, first: Array, second: Array) -> float:
    chance = float(np.sum((np.bincount(labels) / len(labels)) ** 2))
    return (float(np.mean(labels[first] == labels[second])) - chance) / (1 - chance) if len(first) and chance < 1 else 0
