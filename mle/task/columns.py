"""Which columns are times and which are text, and so what kind of task it is."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from mle.task.assembly import Draft
from mle.task.media import is_image
from mle.task.tables import as_text, words
from mle.task.task import Kind, Problem

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}-\d\d$|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d{14}Z|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([T ,].*)?$"
)
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]")
_TIME_WORDS = {"date", "time", "datetime", "timestamp", "dt", "day", "week", "month", "year", "period", "epoch"}
_WORDS_IN_A_TEXT = 6
_FEW_FEATURES = 15  # beside more than this, an image or a text is one input among many


def harmonise(draft: Draft, columns: Sequence[str]) -> None:
    """Gives each column one type on both sides, and makes datetimes of dates."""
    for column in columns:
        ours, theirs = draft.train[column], draft.test[column]
        if is_numeric_dtype(ours) and is_numeric_dtype(theirs):
            if is_bool_dtype(ours) != is_bool_dtype(theirs):
                draft.train[column], draft.test[column] = ours.astype(float), theirs.astype(float)
            continue
        both = pd.concat([as_text(ours), as_text(theirs)], ignore_index=True)
        both = both.mask(both == "")
        times = _as_times(both, column, draft.notes)
        values = both if times is None else times
        if times is None:
            _note_stray_text(both, column, draft.notes)
        draft.train[column] = values.iloc[: len(ours)].set_axis(ours.index)
        draft.test[column] = values.iloc[len(ours) :].set_axis(theirs.index)


def _note_stray_text(cells: "pd.Series[str]", column: str, notes: list[str]) -> None:
    distinct = cells.dropna().head(20_000).drop_duplicates()
    stray = distinct[pd.to_numeric(distinct, errors="coerce").isna()]
    if 0 < len(stray) <= len(distinct) / 5:
        notes.append(
            f'"{column}" is mostly numbers, but is read as text because of cells such as "{stray.iloc[0][:40]}".'
        )


def _as_times(cells: "pd.Series[str]", column: str, notes: list[str]) -> "pd.Series[Any] | None":
    top = cells.dropna().head(200)
    if top.empty or not all(_DATE.match(cell) for cell in top):
        return None
    if _DAY_OR_MONTH_FIRST.match(top.iloc[0]):
        parts = cells.str.extract(r"^(\d\d?)\D(\d\d?)").astype(float).max()
        day_first = bool(parts[0] > 12 or (parts[1] <= 12 and parts[0] > parts[1]))
        if parts.max() <= 12:
            notes.append(
                f'Dates in "{column}" can be read two ways; the {"day" if day_first else "month"} is taken first.'
            )
        times = pd.to_datetime(cells, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    else:
        form = "ISO8601" if re.match(r"\d{4}-\d\d(-\d\d([T ][\d:.+Z-]+( UTC)?)?)?$", top.iloc[0]) else "mixed"
        times = pd.to_datetime(cells.str.removesuffix(" UTC"), format=form, errors="coerce", utc=True)
    return times.dt.tz_localize(None) if times.count() >= 0.99 * cells.count() else None


def share_after_train(train: pd.DataFrame, test: pd.DataFrame, column: str) -> float:
    return float((test[column] > train[column].max()).mean())


def find_time_column(draft: Draft, features: Sequence[str]) -> str | None:
    """A column of dates; or of numbers, if its name speaks of time and test comes after train in it."""
    train, test = draft.train, draft.test
    dates = [c for c in features if train[c].dtype.kind == "M" and train[c].notna().mean() > 0.5]
    counters = [c for c in features if train[c].dtype.kind in "iuf" and _TIME_WORDS & set(words(c))]
    later = [column for column in dates + counters if share_after_train(train, test, column) >= 0.5]
    usable = [column for column in later + dates if train[column].nunique() > 2]
    return usable[0] if usable else None


def find_text_columns(draft: Draft, features: Sequence[str]) -> tuple[str, ...]:
    found = []
    for column in features:
        values = draft.train[column].dropna().head(2000)
        if values.dtype == "str" and column not in draft.media_columns and values.nunique() > min(len(values) / 10, 50):
            length, letters = values.str.split().str.len().mean(), values.str.len().mean()
            unspaced = letters >= 15 and values.str.contains("[\u0e00-\u0e7f\u3040-\u9fff]").mean() > 0.5
            if length >= _WORDS_IN_A_TEXT or unspaced or (len(features) <= 3 and (length >= 2 or letters >= 30)):
                found.append(column)
    return tuple(found)


def find_kind(draft: Draft, problem: Problem, features: Sequence[str], texts: Sequence[str], time: str | None) -> Kind:
    if problem == "text":
        return "general"
    few = len(features) - len(texts) - len(draft.media_columns) <= _FEW_FEATURES
    if few and any(is_image(draft.train[column].iloc[0]) for column in draft.media_columns):
        return "image"
    if few and texts:
        return "text"
    if time and (time == draft.id or share_after_train(draft.train, draft.test, time) >= 0.5):
        return "time_series"
    return "general" if draft.media_columns and len(features) - len(draft.media_columns) <= 2 else "tabular"
