"""Test rows that are training rows: by id, or by all their values."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import poisson

from mle.audit.evidence import SURE, Evidence, apart_where_missing, has_twin, matches, more_than_coincidence
from mle.audit.findings import Finding, Remedy
from mle.metrics import Array
from mle.task.assembly import is_id_name

_CELLS_THAT_AGREE = 0.8
_DISTINCT_ROWS = 0.3  # with fewer, equal rows are what the few possible values bring about
_FEWEST_PAIRS = 5


def id_overlap(evidence: Evidence) -> Iterator[Finding]:
    """A shared id proves nothing, since many tables count from 1. The rows behind it must agree too."""
    task = evidence.task
    if task.id not in task.train or task.id is None or task.id in task.features:
        return
    ours, theirs = evidence.keys([task.id])
    rows = np.flatnonzero(matches(ours, theirs))
    if not len(rows):
        return
    ids, firsts = np.unique(ours, return_index=True)
    sources = firsts[np.searchsorted(ids, theirs[rows])]
    strangers = np.random.default_rng(0).integers(len(ours), size=(20, len(rows)))
    compared = np.vstack([sources, strangers])
    equal = np.zeros(compared.shape, dtype=np.int16)
    for column in (columns := task.features[:200]):
        in_train, in_test = evidence.keys([column])
        equal += in_train[compared] == in_test[rows]
    agree = equal >= _CELLS_THAT_AGREE * len(columns)
    found, expected = int(agree[0].sum()), max(float(agree[1:].sum()) / len(strangers), 0.02)
    if found > 2 * expected and (found == len(rows) or poisson.sf(found - 1, expected) < 1e-4):
        confirmed = np.full(len(theirs), -1)
        confirmed[rows[agree[0]]] = theirs[rows[agree[0]]]
        detail = f"{found:,} test rows are in train, with their labels: the same {task.id}, and the same values."
        yield evidence.leak_by_key("id_overlap", [task.id], ours, confirmed, detail)
    else:
        detail = f"{len(rows):,} test ids are in train too, but the rows differ: the two tables are numbered apart."
        yield Finding("id_overlap", False, (task.id,), len(rows), detail)


def duplicate_rows(evidence: Evidence) -> Iterator[Finding]:
    task = evidence.task
    counters = [c for c in task.features if (is_id_name(c) or c.startswith("Unnamed")) and task.train[c].is_unique]
    columns = [column for column in task.features if column not in counters]
    if not set(columns) - set(task.media_columns):
        return
    ours, theirs = evidence.keys(columns)
    theirs = np.where(evidence.leaked_test, -1, theirs)
    count, (twins, agreement) = int(matches(ours, theirs).sum()), evidence.agreement(ours)
    varied = len(np.unique(ours)) > _DISTINCT_ROWS * len(ours) or count < _DISTINCT_ROWS * len(theirs)
    distinctive = varied and task.problem != "text"
    agreeing = distinctive and twins >= _FEWEST_PAIRS and agreement >= SURE
    if not count:
        if agreeing:
            rows = int(has_twin(ours).sum())
            detail = f"{rows:,} training rows repeat another, label and all. Repeats are kept in one fold."
            yield Finding(
                "duplicate_rows", False, tuple(columns), rows, detail, Remedy(groups=apart_where_missing(ours))
            )
        return
    found = f"{count:,} test rows equal a training row in every feature"
    if agreeing:
        why = "and equal rows within train have the same label"
    elif distinctive and more_than_coincidence(ours, theirs):
        why = f"far more than coincidence explains: only {int(has_twin(ours).sum()):,} training rows equal another"
    elif distinctive and (not twins or agreement >= SURE) and _cannot_coincide(evidence, columns, ours):
        why = "and values this fine do not coincide"
    else:
        if not distinctive:
            why = "as they must, with so few different rows"
        elif twins >= _FEWEST_PAIRS:
            why = "but equal rows within train differ in their labels, so this gives none away"
        else:
            why = "too few to tell from coincidence, and train has too few equal rows to show that labels agree"
        yield Finding("duplicate_rows", False, tuple(columns), count, f"{found}, {why}.")
        return
    yield evidence.leak_by_key("duplicate_rows", columns, ours, theirs, f"{found}, {why}.")


def _cannot_coincide(evidence: Evidence, columns: list[str], ours: Array) -> bool:
    """Whether some column, such as a text or a measurement, is different in nearly every row."""
    distinct = len(np.unique(ours))
    fine = [c for c in columns if c != evidence.task.time_column and evidence.train[c].nunique() > 0.95 * distinct]
    return len(fine) > 1 or bool(set(fine) & set(evidence.task.text_columns))
