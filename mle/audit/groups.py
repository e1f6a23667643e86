"""Rows that belong together, such as one patient's or one family's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mle.audit.evidence import SURE, Evidence, apart_where_missing, has_twin, matches, pairs
from mle.audit.findings import Finding, Remedy
from mle.task.assembly import is_id_name
from mle.task.tables import as_text, words

_GROUP_WORDS = {"group", "patient", "subject", "user", "customer", "session", "speaker", "family", "household", "site"}
_FEWEST_GROUPS = 10
_SMALL_GROUPS = 8  # rows on average; larger ones are ordinary categories unless their name says otherwise


def shared_groups(evidence: Evidence) -> Iterator[Finding]:
    for column, what, is_named, in_train, in_test in _candidates(evidence):
        key = pd.factorize(pd.concat([in_train, in_test]))[0]
        ours, theirs = key[: len(in_train)], key[len(in_train) :]
        first, second = pairs(ours)
        groups = len(np.unique(ours[ours >= 0]))
        if len(first) < _FEWEST_GROUPS or groups < _FEWEST_GROUPS:
            continue
        shared, mated = int(matches(ours, theirs).sum()), int(has_twin(ours).sum())
        alike = evidence.likeness(first, second) > max(0.1, 4 / np.sqrt(len(first)))
        is_small = (ours >= 0).sum() <= _SMALL_GROUPS * groups
        together = apart_where_missing(ours)
        stated = (theirs >= 0).sum() or (1 if in_test.empty else 0)
        if stated and shared / stated < 0.2 * mated / (ours >= 0).sum() and (is_named or alike):
            how = "Test has no such column" if in_test.empty else f"Only {shared:,} test rows share one with train"
            detail = f"{mated:,} training rows share {what} with another. {how}, so each group is kept in one fold."
            yield Finding("shared_groups", False, (column,), shared, detail, Remedy(groups=together))
        elif not shared or not (is_named or (is_small and alike)):
            continue
        elif alike and evidence.agreement(ours)[1] >= SURE and evidence.task.kind != "time_series":
            detail = f"{shared:,} of {len(theirs):,} test rows share {what} with train, and a group has one label."
            remedy = Remedy(drop_columns=(column,), groups=together, leaked=evidence.labels_by_key(ours, theirs))
            yield Finding("shared_groups", True, (column,), shared, detail, remedy)
        else:
            detail = (
                f"{shared:,} of {len(theirs):,} test rows share {what} with train. Labels differ within a group, "
                "so none is given away, and the folds part groups as the test does."
            )
            yield Finding("shared_groups", False, (column,), shared, detail)


def _candidates(evidence: Evidence) -> Iterator[tuple[str, str, bool, "pd.Series[Any]", "pd.Series[Any]"]]:
    """The column, what a group is called, whether its name says that it is one, and its values on both sides."""
    task, train, test = evidence.task, evidence.train, evidence.test
    if task.id and task.id in train and task.id not in task.features:
        ours, theirs = (as_text(table[task.id]).str.extract(r"^(.+)[_\-/:][^_\-/:]+$")[0] for table in (train, test))
        yield task.id, f"a group (the start of {task.id})", True, ours, theirs
    unfit = {task.time_column, *task.targets, *task.media_columns}
    for column in train.columns:
        is_named = is_id_name(column) or bool(_GROUP_WORDS & set(words(column)[-1:]))
        if column in unfit or train[column].dtype.kind in "bM":
            continue
        if column in task.features and (is_named or (train[column].dtype == "str" and len(task.features) > 1)):
            yield column, f"a value of {column}", is_named, train[column], test[column]
        elif is_named and column not in test:
            yield column, f"a value of {column}", True, train[column], train[column].head(0)
