"""What is to be predicted, and how the submission lays it out."""

import os
import re
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from mle.errors import BadTask
from mle.metrics import Metric
from mle.task.assembly import Draft, is_id_name, spelt_like
from mle.task.roles import LABEL_WORDS
from mle.task.tables import as_text, odd_spellings, plain, words
from mle.task.task import Layout, Problem

_MOST_CLASSES_UNASKED = 20  # with no metric to say so, whole numbers with more values are quantities
_RARE_SHARE = 0.4  # what is looked for, such as fraud or a fault, is usually the rarer class
_NEGATIVE = {"no", "n", "false", "f", "negative", "neg", "normal", "benign", "absent", "absence", "none", "ham"}


@dataclass(frozen=True)
class Goal:
    problem: Problem
    targets: tuple[str, ...]
    classes: tuple[Any, ...] = ()
    layout: Layout = "column_per_target"
    separator: str = " "


def find_goal(draft: Draft, metric: Metric | None, description: str, chosen: tuple[str, ...]) -> Goal:
    """Leaves `draft.train` with one column for each target, and without the rows that lack one."""
    sources = _source_columns(draft, chosen)
    if len(sources) == 1 and metric and metric.needs in ("labels", "ranking", "probabilities"):
        _keep_spelling(draft, sources[0])
    labelled = draft.train[sources].notna().all(axis=1)
    if len(sources) == 1 and _separator(draft.train[sources[0]], metric):
        labelled[:] = True  # an empty list is a label too
    if not labelled.any():
        raise BadTask(f'No training row has a value for "{sources[0]}". Name the target with --target.')
    if not labelled.all():
        draft.notes.append(f"{int((~labelled).sum()):,} training rows have no label, and were left out.")
        draft.train = draft.train[labelled].reset_index(drop=True)
    draft.to_fill = draft.to_fill or sources
    if len(sources) > 1:
        return _of_several_columns(draft, sources, metric)
    if len(draft.to_fill) > 1:
        return _with_a_column_each(draft, sources[0], metric)
    goal = _of_one_column(draft, sources[0], metric)
    return _oriented(draft, goal, metric, description) if goal.problem == "binary" else goal


def _keep_spelling(draft: Draft, target: str) -> None:
    """Classes such as 007 or TRUE were read as 7 and True, which a grader would take for other labels."""
    if not is_numeric_dtype(draft.train[target]) or draft.labels_file is None:
        return
    spelling = odd_spellings(draft.labels_file, target)
    shown = set() if draft.sample is None else set(draft.sample[draft.to_fill].head(1000).to_numpy().ravel())
    usual = set(as_text(draft.train[target].dropna().drop_duplicates()))
    if spelling and not shown & (usual - set(spelling.values())):
        for table in (draft.train, draft.test):
            if target in table:
                table[target] = table[target].astype(object).map(spelling.get).astype("str")


def _source_columns(draft: Draft, chosen: tuple[str, ...]) -> list[str]:
    wanted = list(spelt_like(pd.DataFrame(columns=list(chosen or draft.to_fill)), draft.train).columns)
    if wanted and all(column in draft.train.columns for column in wanted):
        if len(wanted) == 1 or not draft.to_fill:
            return wanted
        if len(wanted) != len(draft.to_fill):
            raise BadTask(f"The submission has {len(draft.to_fill)} columns to fill. Give --target for each, in order.")
        return wanted
    spare = [column for column in draft.only_in_train if not column.startswith("Unnamed: ")]
    listed = ", ".join(spare[:12]) or "none"
    if chosen:
        raise BadTask(f"--target {', '.join(chosen)}: is not in the training table. Columns only in train: {listed}.")
    if len(draft.to_fill) > 1:
        likely = [column for column in spare if _columns_for(_labels_in(draft.train[column], draft), draft.to_fill)]
    else:
        said = {word for column in draft.to_fill for word in words(column)}
        plausible = [column for column in spare if not (is_id_name(column) and draft.train[column].is_unique)]
        named = [column for column in plausible if plain(column) in LABEL_WORDS | {"class", "category", "categoryid"}]
        likely = named or [column for column in plausible if said & set(words(column))] or plausible
    if len(likely) != 1:
        asked = f"The submission asks for {', '.join(draft.to_fill[:5])}, but the" if draft.to_fill else "The"
        raise BadTask(f"{asked} target cannot be told. Columns only in train: {listed}. Name it with --target.")
    if len(draft.to_fill) <= 1:
        draft.notes.append(f'The target is taken to be "{likely[0]}", which only train has.')
    return likely


def _labels_in(values: "pd.Series[Any]", draft: Draft) -> list[str]:
    """The distinct labels; those of lists, where the whole cells are not what the submission's columns name."""
    whole = list(as_text(values.dropna()).unique())
    if _columns_for(whole, draft.to_fill):
        return whole
    return sorted({label for cell in whole for label in re.split(r"[\s,;|]+", cell) if label})


def _columns_for(labels: list[str], columns: list[str]) -> dict[str, str] | None:
    """Each label's column, where the columns are the labels, perhaps after a prefix such as `Class_`."""
    prefix = os.path.commonprefix(columns)  # noqa: RUF071
    for spell in (str, plain):
        for cut in range(len(prefix) + 1):
            known = {spell(column[cut:]): column for column in columns}
            if len(known) == len(columns) and len(labels) > 1 and all(spell(label) in known for label in labels):
                return {label: known[spell(label)] for label in labels}
    return None


def _of_several_columns(draft: Draft, sources: list[str], metric: Metric | None) -> Goal:
    for column in sources:
        _require_numbers(draft, column, "several targets")
    values = draft.train[sources]
    if (metric and metric.needs in ("values", "ratings")) or not values.isin([0, 1]).all(axis=None):
        if metric and metric.needs not in ("values", "ratings"):
            raise BadTask(f"{metric.name} needs targets of 0 and 1, which {sources[0]} and the rest are not all.")
        return Goal("regression", tuple(sources))
    if not (values.sum(axis=1) == 1).all():
        draft.train[sources] = values.astype(int)
        return Goal("multilabel", tuple(sources))
    name = "label" + "_" * ("label" in draft.train)
    draft.train = draft.train.drop(columns=sources).assign(**{name: values.idxmax(axis=1)})
    if all(column in draft.test for column in sources):
        given = draft.test[sources].apply(pd.to_numeric, errors="coerce").fillna(0)
        draft.test[name] = given.idxmax(axis=1).where((given == 1).sum(axis=1) == 1)
    draft.test = draft.test.drop(columns=sources, errors="ignore")
    return Goal("binary" if len(sources) == 2 else "multiclass", (name,), tuple(sources), "column_per_class")


def _with_a_column_each(draft: Draft, source: str, metric: Metric | None) -> Goal:
    values = draft.train[source]
    columns = _columns_for(_labels_in(values, draft), draft.to_fill)
    if columns is None:
        raise BadTask(f'The values of "{source}" are not the submission\'s columns. Name the target with --target.')
    if metric and metric.needs not in ("probabilities", "labels"):
        raise BadTask(f"The submission has a column for each class, which {metric.name} cannot score. Pass --metric.")
    cells = as_text(values)
    if not cells.isin(list(columns)).all():
        lists = cells.map(lambda cell: {columns[label] for label in re.split(r"[\s,;|]+", cell) if label})
        return Goal("multilabel", _spread(draft, source, lists, draft.to_fill))
    originals = dict(zip(cells.map(columns), values.tolist(), strict=True))
    classes = tuple(originals.get(column, column) for column in draft.to_fill)
    return Goal("binary" if len(classes) == 2 else "multiclass", (source,), classes, "column_per_class")


def _of_one_column(draft: Draft, target: str, metric: Metric | None) -> Goal:
    values, needs = draft.train[target], metric and metric.needs
    numeric, distinct = is_numeric_dtype(values), values.nunique()
    if metric and needs in ("values", "ratings"):
        _require_numbers(draft, target, metric.name)
        if metric.name.startswith("rms") and metric.name != "rmspe" and metric.on_logarithms:
            _require_logarithms(values, metric)
        return Goal("regression", (target,))
    if separator := _separator(values, metric):
        lists = as_text(values).map(lambda cell: {label.strip() for label in cell.split(separator)} - {""})
        return Goal(
            "multilabel", _spread(draft, target, lists, sorted(set().union(*lists))), (), "label_list", separator
        )
    if needs == "text" or (not numeric and needs in (None, "labels") and _is_free_text(draft, target, metric)):
        draft.train[target] = as_text(values)
        return Goal("text", (target,))
    fractional = numeric and not is_bool_dtype(values) and bool((values % 1 != 0).any())
    if metric is None and numeric and (fractional or distinct > _MOST_CLASSES_UNASKED):
        return Goal("regression", (target,))
    if metric and fractional and needs == "probabilities" and values.between(0, 1).all():
        draft.notes.append(f'"{target}" holds shares; 0.5 and more counts as 1.')
        values = (values >= 0.5).astype(int)
    elif metric and numeric and (fractional or distinct > max(len(values) / 4, 100)) and needs != "ranking":
        raise BadTask(f'"{target}" is a quantity, but {metric.name} scores classes. Pass --metric, such as rmse.')
    draft.train[target] = values = values.astype(int) if numeric and not is_bool_dtype(values) else values
    classes = tuple(sorted(values.unique().tolist()))
    if len(classes) < 2:
        raise BadTask(f'"{target}" is {classes[0]} in every training row, so there is nothing to learn.')
    if metric and needs == "probabilities" and len(classes) > 2:
        raise BadTask(
            f'"{target}" has {len(classes)} classes, so {metric.name} needs a column for each, '
            "but the submission has one. Pass another --metric."
        )
    return Goal("binary" if len(classes) == 2 else "multiclass", (target,), classes)


def _require_numbers(draft: Draft, column: str, need: str) -> None:
    values = draft.train[column]
    wrong = values[~(pd.to_numeric(values, errors="coerce").astype(float).abs() < float("inf"))]
    if len(wrong):
        raise BadTask(
            f'With {need}, "{column}" must hold numbers, but it has "{wrong.iloc[0]}". Mend it, or the metric.'
        )


def _require_logarithms(values: "pd.Series[Any]", metric: Metric) -> None:
    if values.min() <= (-1 if metric.name == "rmsle" else 0):
        raise BadTask(f'"{values.name}" goes down to {values.min()}, where {metric.name} is undefined. Pass --metric.')


def _separator(values: "pd.Series[Any]", metric: Metric | None) -> str | None:
    """Cells are lists of labels if they are many combinations of fewer words. "Common wheat" is one label."""
    if is_numeric_dtype(values) or (metric and not metric.name.startswith(("f1", "f2", "map@"))):
        return None
    cells = as_text(values.dropna()).unique()
    for separator in "|;, ":
        labels = {label.strip() for cell in cells for label in cell.split(separator)}
        listed = any(separator in cell for cell in cells)
        if listed and (len(labels) < len(cells) or labels <= set(cells) or all(map(str.isdigit, labels))):
            return separator if metric or len(labels) < 1000 else None
    return None


def _spread(draft: Draft, source: str, lists: "pd.Series[Any]", labels: list[str]) -> tuple[str, ...]:
    train = draft.train.drop(columns=source)
    if clash := set(labels) & set(train.columns):
        raise BadTask(f'"{min(clash)}" is both a column and a label in "{source}". Rename the column.')
    marks = pd.crosstab((pairs := lists.map(list).explode().dropna()).index, pairs.to_numpy())
    draft.train = pd.concat([train, marks.reindex(index=train.index, columns=labels, fill_value=0)], axis=1)
    return tuple(labels)


def _is_free_text(draft: Draft, target: str, metric: Metric | None) -> bool:
    if metric and metric.name != "accuracy":
        return False
    top = draft.train.head(5000)
    inputs = [column for column in draft.test.columns if column in top.columns and column != target]
    echoed = any((as_text(top[column]) == as_text(top[target])).mean() > 0.3 for column in inputs)
    distinct = draft.train[target].nunique()
    return distinct > _MOST_CLASSES_UNASKED and (echoed or distinct > len(draft.train) / 2)


def _oriented(draft: Draft, goal: Goal, metric: Metric | None, description: str) -> Goal:
    """Puts second the class that a 1 in the submission stands for."""
    target, classes = goal.targets[0], goal.classes
    shown = set() if draft.sample is None else set(draft.sample[draft.to_fill[0]])
    wants_digits = bool(shown) and all(re.fullmatch(r"[01](\.\d*)?", cell) for cell in shown)
    if isinstance(classes[0], str):
        positive = _positive_class(classes, [draft.to_fill[0], target], description)
        if positive is None and (wants_digits or (metric and (metric.needs == "probabilities" or metric.name == "f1"))):
            is_rare = (draft.train[target] == classes[0]).mean() < _RARE_SHARE
            positive = classes[0] if is_rare else classes[1]
            draft.notes.append(f'Nothing says which class is 1; it is taken to be "{positive}".')
        classes = classes[::-1] if positive == classes[0] else classes
    if wants_digits and metric and metric.needs == "labels" and isinstance(classes[0], str | bool):
        for table in (draft.train, draft.test):
            if target in table:
                table[target] = table[target].map({classes[0]: 0, classes[1]: 1})
        classes = (0, 1)
    return replace(goal, classes=classes)


def _positive_class(classes: tuple[str, ...], column_names: list[str], description: str) -> str | None:
    def said(pattern: str) -> list[str]:
        return [name for name in classes if re.search(pattern.format(re.escape(name)), description, re.IGNORECASE)]

    clues = (
        said(r"\b1\W{{0,2}}(?:=|:|for|means|if)\W{{0,3}}(?:an? )?{}\b"),
        said(r"\b{}\W{{0,2}}(?:=|as)\W{{0,2}}1\b"),
        [name for name in classes if any(words(column)[-len(words(name)) :] == words(name) for column in column_names)],
        said(r"probability (?:that|of)(?:(?!\bnot\b)[^.\n]){{0,60}}\b(?:is|being) (?:an? )?\W?{}\b"),
        [name for name, other in zip(classes, classes[::-1], strict=True) if _denies(other, name)],
        said(r"\b{0}\W{{1,3}}(?:is|as) the positive\b|positive (?:class|label)(?: is)?\W{{1,3}}{0}\b"),
        said(
            r"(?:probability|likelihood|chance) (?:that|of)(?:(?!\b(?:not|no|never)\b)[^.,;\n]){{0,60}}\b(?!an?\b){}\b"
        ),
    )
    return next((found[0] for found in clues if len(found) == 1), None)


def _denies(label: str, other: str) -> bool:
    return plain(label) in _NEGATIVE or plain(label) in (prefix + plain(other) for prefix in ("no", "not", "non"))
