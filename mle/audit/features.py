"""Columns that give the label away, and columns that only train has."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mle.audit.evidence import SURE, Evidence
from mle.audit.findings import Finding, Remedy
from mle.task.assembly import is_id_name

_STRONG = 0.75
# Honest measurements often track a quantity closely, and in a series yesterday's value nearly gives today's.
_SURE_OF_A_QUANTITY = 0.98
_SURE_OF_A_COPY = 0.997
_FEWEST_MARKED = 15
_PLACEHOLDERS = ["N/A", "NA", "n/a", "None", "null", "unknown", "?"]


def telling_features(evidence: Evidence) -> Iterator[Finding]:
    task, train = evidence.task, evidence.train
    if task.problem == "text":
        return
    sure = (
        SURE if task.problem != "regression" else _SURE_OF_A_COPY if task.kind == "time_series" else _SURE_OF_A_QUANTITY
    )
    for column in task.features:
        if column == task.time_column or column in task.media_columns:
            continue
        missing = np.asarray(
            train[column].isna() | (train[column].dtype == "str" and train[column].isin(_PLACEHOLDERS))
        )
        if told := _told_by_gaps(evidence, missing):
            detail = f"Whether {column} is filled in gives the label away: {told[1]}."
            yield Finding("missingness", True, (column,), told[0], detail, Remedy(drop_columns=(column,)))
        elif (power := evidence.power(column)) >= _STRONG:
            is_leak = power >= sure and len(task.features) > 1
            verdict = "gives the label away" if is_leak else "is a strong feature; check that it is known beforehand"
            detail = f"{column} alone explains {power:.1%} of the target, so it {verdict}."
            remedy = Remedy(drop_columns=(column,) if is_leak else ())
            yield Finding("single_feature", is_leak, (column,), int(train[column].count()), detail, remedy)


def telling_ids(evidence: Evidence) -> Iterator[Finding]:
    """Ids that were handed out in order of the label, before test was drawn from among them."""
    task = evidence.task
    if task.id is None or task.id not in task.train or task.kind == "time_series":
        return
    ours, theirs = (pd.to_numeric(table[task.id], errors="coerce") for table in (task.train, task.test))
    inside = theirs.between(ours.min(), ours.max()) & ~theirs.isin(ours)
    if ours.notna().all() and inside.mean() > 0.5 and (power := evidence.power(task.id)) >= SURE:
        known = ours.sort_values().drop_duplicates()
        nearest = known.index[pd.Index(known).get_indexer(theirs[inside], method="nearest")]
        leaked = task.train.loc[nearest, list(task.targets)].set_axis(theirs.index[inside])
        detail = f"{task.id} runs in order of the label ({power:.1%}), and test ids lie among the training ids."
        yield Finding("single_feature", True, (task.id,), int(inside.sum()), detail, Remedy(leaked=leaked))


def _told_by_gaps(evidence: Evidence, missing: Any) -> tuple[int, str] | None:
    task, labels = evidence.task, evidence.labels
    if not _FEWEST_MARKED <= missing.sum() <= len(missing) - _FEWEST_MARKED:
        return None
    if task.problem == "regression":
        for target, values in zip(task.targets, task.truth.T, strict=True):
            above = (rankdata(values)[missing].mean() - (missing.sum() + 1) / 2) / (~missing).sum()
            if abs(above - 0.5) > 0.495:
                return int(missing.sum()), f"it is empty just where {target} is {'high' if above > 0.5 else 'low'}"
        return None
    for marked, state in ((missing, "empty"), (~missing, "filled in")):
        commonest = np.bincount(labels[marked]).argmax()
        hits, usual = int((labels[marked] == commonest).sum()), float((labels == commonest).mean())
        # A subgroup with none of a rare class is common. One with nothing but a rare class is not.
        purity = 0.95 if hits >= 0.9 * usual * len(labels) else 0.98
        if hits >= purity * marked.sum() and usual <= 0.6 and usual**hits < 1e-8:
            return int(marked.sum()), f"{hits:,} of the {marked.sum():,} rows where it is {state} have one label"
    return None


def only_in_train(evidence: Evidence) -> Iterator[Finding]:
    task, train = evidence.task, evidence.train
    columns = [column for column in train.columns if column not in task.test.columns and column not in task.targets]
    if task.id not in train and columns[:1] == [train.columns[0]] and train[columns[0]].is_unique:
        detail = f"{columns[0]} numbers the training rows. It is unrelated to {task.id or 'test'}, and is not used."
        yield Finding("only_in_train", False, (columns.pop(0),), len(train), detail)
    sure = _SURE_OF_A_COPY if task.problem == "regression" else SURE
    copies = [c for c in columns if not is_id_name(c) and evidence.power(c) >= sure]
    if copies:
        detail = f"Only in train, and the target under another name: {', '.join(copies)}. No model sees them."
        yield Finding("only_in_train", True, tuple(copies), len(train), detail)
    if rest := [column for column in columns if column not in copies]:
        detail = f"{_sum_among(evidence, rest)}Only in train, so no model sees them: {', '.join(rest)}."
        yield Finding("only_in_train", False, tuple(rest), len(train), detail)


def _sum_among(evidence: Evidence, columns: Sequence[str]) -> str:
    train = evidence.train.head(5000)
    parts = train[list(columns)].select_dtypes("number").replace([np.inf, -np.inf], np.nan).dropna(axis=1)
    if evidence.task.problem != "regression" or not 0 < parts.shape[1] < len(train) / 3:
        return ""
    for target in evidence.task.targets:
        signs = np.rint(np.linalg.lstsq(parts.to_numpy(float), train[target].to_numpy(float))[0])
        if set(signs) <= {-1, 0, 1} and signs.any() and np.allclose(parts @ signs, train[target]):
            terms = [f"{'+' if sign > 0 else '-'} {name}" for sign, name in zip(signs, parts, strict=True) if sign]
            return f"{' '.join(terms).removeprefix('+ ')} = {target}. "
    return ""
