"""What the audit finds, and what that means for a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mle.metrics import Array
from mle.task import Task


@dataclass(frozen=True)
class Remedy:
    drop_columns: tuple[str, ...] = ()
    drop_rows: Array | None = None  # of train: they hold the labels of test rows
    groups: Array | None = None  # a number for each train row; rows that share one share a fold
    time_column: str | None = None  # test comes after train, so validation must too
    leaked: pd.DataFrame | None = None  # target columns, indexed by test row


@dataclass(frozen=True)
class Finding:
    kind: str
    is_leak: bool  # False: it looks like one, or shapes the split, but gives no label away
    columns: tuple[str, ...]
    rows: int
    detail: str
    remedy: Remedy = field(default=Remedy(), compare=False, repr=False)

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "is_leak": self.is_leak,
            "columns": list(self.columns),
            "rows": self.rows,
            "detail": self.detail,
        }


@dataclass(frozen=True)
class Safeguards:
    """All remedies together. Arrays have one item for each row of `task.train`, kept or not."""

    features: tuple[str, ...]  # what a model may see
    keep: Array  # False for the rows that it may not learn from
    groups: Array | None
    time_column: str | None
    leaked: pd.DataFrame  # target columns by test row, to put over the predictions; empty unless leaks are exploited

    @classmethod
    def of(cls, task: Task, findings: Sequence[Finding], *, exploit_leaks: bool = False) -> "Safeguards":
        remedies = [finding.remedy for finding in findings]
        keep = np.ones(len(task.train), dtype=bool)
        dropped: set[str] = set()
        leaked = task.train[list(task.targets)].iloc[:0]
        for remedy in remedies:
            if not exploit_leaks:
                dropped.update(remedy.drop_columns)
                if remedy.drop_rows is not None:
                    keep[remedy.drop_rows] = False
            elif remedy.leaked is not None:
                leaked = pd.concat([leaked, remedy.leaked])
        return cls(
            features=tuple(column for column in task.features if column not in dropped),
            keep=keep,
            groups=joined([remedy.groups for remedy in remedies if remedy.groups is not None]),
            time_column=next((remedy.time_column for remedy in remedies if remedy.time_column), None),
            leaked=leaked[~leaked.index.duplicated()],
        )


def joined(groupings: Sequence[Array]) -> Array | None:
    """Rows that any grouping ties together, directly or through other rows, get one number."""
    if not groupings:
        return None
    count = len(groupings[0])
    firsts = []
    for grouping in groupings:
        _, first, inverse = np.unique(grouping, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    rows = np.tile(np.arange(count), len(groupings))
    ties = coo_array((np.ones(len(rows)), (rows, np.concatenate(firsts))), shape=(count, count))
    return np.asarray(connected_components(ties, directed=False)[1])
