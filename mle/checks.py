"""Reads a script's predictions, and checks them."""

from pathlib import Path

import numpy as np
import pandas as pd

from mle.failures import Failure
from mle.metrics import Array
from mle.study import Sitting, Study


def read_predictions(path: Path, study: Study, sitting: Sitting) -> Array:
    """In the order of `sitting.wanted`. Raises Failure."""
    ids = pd.Index(study.table[study.id].iloc[sitting.wanted].astype(str))
    table = _read(path, most_bytes=2**20 + len(ids) * (20_000 + 100 * len(study.columns)))
    if len(table) != len(ids):
        raise Failure("rows", f"submission.csv has {len(table):,} rows, but input/test.csv has {len(ids):,}.")
    if study.id in table:
        given = pd.Index(table[study.id])
        if pd.api.types.is_integer_dtype(study.table[study.id]):
            given = given.str.removesuffix(".0")
        if not given.is_unique or (places := given.get_indexer(ids)).min() < 0:
            raise Failure("ids", f'The column "{study.id}" of submission.csv is not that of input/test.csv.')
        table = table.iloc[places]
    task = study.task
    if task.classes and (labels := _as_chances(table, study)) is not None:
        return labels
    if missing := [name for name in study.columns if name not in table]:
        raise Failure("columns", f"submission.csv lacks the columns {missing[:10]}. It has {list(table)[:10]}.")
    if task.problem == "text":
        return np.asarray(table[study.columns].to_numpy(dtype=object))
    cells = table[study.columns].replace({"True": "1", "False": "0"})
    values = cells.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    if bad := int((~np.isfinite(values)).any(axis=1).sum()):
        most = "Most" if bad > len(values) / 2 else "Some"
        raise Failure("not numbers", f"{most} predictions in submission.csv are empty, infinite or not numbers.")
    return _in_range(values, study)


def _read(path: Path, most_bytes: int) -> pd.DataFrame:
    if path.is_symlink() or not path.is_file():
        raise Failure("no output", "It wrote no submission.csv in its working folder.")
    if path.stat().st_size > most_bytes:
        raise Failure("rows", "submission.csv is far larger than one row for each of input/test.csv.")
    try:
        return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    except ValueError as error:
        raise Failure("no output", f"submission.csv cannot be read as CSV: {error}") from None


def _as_chances(table: pd.DataFrame, study: Study) -> Array | None:
    """Classes may also come as a column of labels, and two classes as a column each."""
    task, names = study.task, [str(label) for label in study.task.classes]
    if task.problem == "multiclass" and set(study.columns) <= set(table):
        return None
    if task.targets[0] in table:
        said = table[task.targets[0]]
        codes = pd.Index(names).get_indexer(said)
        if codes.min() < 0 and (numbers := pd.Index(pd.to_numeric(names, errors="coerce"))).notna().all():
            codes = numbers.get_indexer(pd.to_numeric(said, errors="coerce")) if numbers.is_unique else codes
        if codes.min() >= 0:
            return np.asarray(codes[:, None] == np.arange(len(names))[-len(study.columns) :], dtype=float)
    elif task.problem == "binary" and names[1] in table:
        table[study.columns[0]] = table[names[1]]
    return None


def _in_range(values: Array, study: Study) -> Array:
    if study.task.problem == "regression":
        if np.abs(values).max() > 1e100:
            raise Failure("not numbers", "Predictions in submission.csv are too large to score.")
        return values
    if values.min() < -1e-6 or values.max() > 1 + 1e-6:
        raise Failure("range", "Probabilities in submission.csv lie outside 0 to 1.")
    values = values.clip(0, 1)
    if study.task.problem != "multiclass":
        return values
    values = values + 1e-300
    return np.asarray(values / values.sum(axis=1, keepdims=True))
