"""Leaks through time: the same thing at the same moment, and training rows from the test's future."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mle.audit.evidence import Evidence, matches, more_than_coincidence
from mle.audit.findings import Finding, Remedy
from mle.metrics import Array

_MOST_KEYS = 4
_NEARLY_ALL = 0.98


def same_key_and_time(evidence: Evidence) -> Iterator[Finding]:
    time = evidence.task.time_column
    if time is None or (series := _series_columns(evidence, time)) is None:
        return
    columns = [*series, time]
    ours, theirs = evidence.keys(columns)
    theirs = np.where(evidence.leaked_test | evidence.test[time].isna(), -1, theirs)
    if more_than_coincidence(ours, theirs):
        detail = f"{matches(ours, theirs).sum():,} test rows have their labels in train under ({', '.join(columns)})."
        yield evidence.leak_by_key("same_key_and_time", columns, ours, theirs, detail)


def temporal_order(evidence: Evidence) -> Iterator[Finding]:
    time = evidence.task.time_column
    if time is None or evidence.test[time].isna().all():
        return
    known, wanted = evidence.train[time][~evidence.leaking_train].dropna(), evidence.test[time].dropna()
    if known.empty:
        return
    before, within = (known <= wanted.min()).mean(), known.between(wanted.min(), wanted.max()).mean()
    is_forecast = (wanted > known.max()).mean() >= 0.5 or (before >= 0.5 and len(wanted) >= 20)
    if not is_forecast and (within > 0.05 or len(wanted) < 20):
        apart = not wanted.isin(known).any()
        detail = (
            f"The test times lie {'between' if apart else 'among'} the training times throughout, by design. "
            "The task is to fill in, not to forecast, so validation does not go by time."
        )
        yield Finding("temporal_order", False, (time,), int((wanted <= known.max()).sum()), detail)
        return
    late = np.flatnonzero(_after_test_begins(evidence, time) & ~evidence.leaking_train)
    if not len(late):
        detail = f"Test comes after train in {time}, so validation goes forward in time too."
        yield Finding("temporal_order", False, (time,), len(wanted), detail, Remedy(time_column=time))
        return
    detail = f"{len(late):,} training rows are later than the start of the test ({wanted.min()}): they show its future."
    if len(late) > len(known) / 2:
        yield Finding("temporal_order", True, (time,), len(late), f"{detail} They are most of train, so they stay in.")
    else:
        yield Finding("temporal_order", True, (time,), len(late), detail, Remedy(drop_rows=late, time_column=time))


def _after_test_begins(evidence: Evidence, time: str) -> Array:
    """Each series may have a last known day of its own."""
    ours, theirs = evidence.keys(_series_columns(evidence, time) or [])
    starts = evidence.test[time].groupby(theirs).min()
    return np.asarray(evidence.train[time] > starts.reindex(ours).set_axis(evidence.train.index))


def _series_columns(evidence: Evidence, time: str) -> list[str] | None:
    """The fewest columns that, with the time, tell the training rows apart: a store and a product, say."""
    task, train = evidence.task, evidence.train
    unfit = {time, *task.text_columns, *task.media_columns}
    counts = {c: train[c].nunique(dropna=False) for c in task.features[:60] if c not in unfit}
    candidates = {
        column: pd.factorize(train[column])[0] + 1
        for column, count in counts.items()
        if 1 < count <= len(train) / 2 and (train[column].dtype.kind != "f" or (train[column].dropna() % 1 == 0).all())
    }
    key = pd.factorize(train[time])[0] + 1
    chosen: list[str] = []
    while len(np.unique(key)) < _NEARLY_ALL * len(train):
        if not candidates or len(chosen) == _MOST_KEYS:
            return None
        joined = {column: key * (int(codes.max()) + 1) + codes for column, codes in candidates.items()}
        chosen.append(max(joined, key=lambda column: (len(pd.unique(joined[column])), -counts[column])))
        key = pd.factorize(joined[chosen[-1]])[0]
        del candidates[chosen[-1]]
    # One city in train and another in test are two series, though train alone does not show it.
    chosen += [c for c, count in counts.items() if count == 1 and not evidence.test[c].isin(train[c].head(1)).all()]
    return [column for column in task.features if column in chosen]
