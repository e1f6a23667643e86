"""Labels that came with the test files: in a column, in a table of their own, or in the files' paths."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from mle.audit.evidence import Evidence
from mle.audit.findings import Finding, Remedy
from mle.errors import BadTask
from mle.task import Task
from mle.task.assembly import spelt_like
from mle.task.roles import Roles, holds_answers
from mle.task.tables import as_text, plain, read_table


def labels_in_test(evidence: Evidence) -> Iterator[Finding]:
    task = evidence.task
    for where, columns, labels in (*_in_columns(task), *_in_tables(task), *_in_paths(task)):
        stated = _valid(task, labels)
        # One value all the way down is a placeholder.
        if len(stated.drop_duplicates()) > 1:
            whole = stated if len(stated.columns) == len(task.targets) else None
            detail = f"{len(stated):,} test rows have their label {where}. No model sees it."
            yield Finding("labels_in_test", True, columns, len(stated), detail, Remedy(leaked=whole))


def _valid(task: Task, labels: pd.DataFrame) -> pd.DataFrame:
    """As train spells them, and without the rows that hold something else, such as -1 or "?"."""
    if task.classes:
        spelling = {str(label): label for label in task.classes}
        return labels.apply(lambda cells: as_text(cells).map(spelling)).dropna()
    if task.problem == "text":
        return labels.dropna()
    numbers = labels.apply(pd.to_numeric, errors="coerce").dropna()
    return numbers[numbers.isin([0, 1]).all(axis=1)] if task.problem == "multilabel" else numbers


Source = tuple[str, tuple[str, ...], pd.DataFrame]


def _in_columns(task: Task) -> Iterator[Source]:
    if task.labels_in_test is not None:
        yield "in the test table", tuple(task.labels_in_test.columns), task.labels_in_test
    for column in task.test.columns:
        if column not in task.train and column != task.id and len(task.targets) == 1:
            bare = re.sub("true|actual|real|groundtruth|gt|test", "", plain(column))
            if bare in (plain(task.targets[0]), "label", "target", "answer"):
                yield f"in the test table, as {column}", (column,), task.test[[column]].set_axis(task.targets, axis=1)


def _in_tables(task: Task) -> Iterator[Source]:
    for name in filter(holds_answers, Roles.of(task.files).others if task.id else ()):
        try:
            table = read_table(task.files.tables[name], text=[str(task.id)])
        except BadTask:
            continue
        table = spelt_like(spelt_like(table, task.train), task.test)
        present = [target for target in task.targets if target in table]
        if task.id in table and present:
            by_id = table.drop_duplicates(task.id).set_index(task.id)[present]
            ids = task.submission.sample[task.id] if task.id in task.submission.sample else as_text(task.test[task.id])
            yield f"in {name}", tuple(present), by_id.reindex(ids).reset_index(drop=True)
        elif present and len(table) == len(task.test):
            yield f"in {name}", tuple(present), table[present]


def _in_paths(task: Task) -> Iterator[Source]:
    names = {str(label).lower(): label for label in task.classes}

    def spelt_in(path: str) -> object:
        file = Path(path)
        words = [word for word in re.split(r"[\W_]", file.stem.lower()) if not word.isdigit()]
        return next((names[part] for part in (file.parent.name.lower(), *words) if part in names), None)

    for column in task.media_columns if names else ():
        # The same reading must be right for train, or these are only words that happen to be there.
        if (task.train[column].head(500).map(spelt_in) == task.train[task.targets[0]].head(500)).mean() > 0.9:
            yield "in their file's path", (column,), task.test[column].map(spelt_in).to_frame(task.targets[0])
