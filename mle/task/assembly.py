"""From files to three tables: train with its labels, test in the submission's order, and the sample submission."""

from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import Any

import pandas as pd

from mle.errors import BadTask
from mle.task.files import Files
from mle.task.media import FILE_COLUMN, MediaIndex, labelled_by_path
from mle.task.roles import Roles, holds_answers, subject_of
from mle.task.tables import LARGEST_TABLE_BYTES, as_text, plain, read_table, words

_ID_WORDS = {"id", "key", "index", "uid", "guid", "uuid"}
_LARGEST_SIDE_TABLE_BYTES = 2**28


@dataclass
class Draft:
    """A task while it is being read."""

    train: pd.DataFrame
    test: pd.DataFrame
    sample: pd.DataFrame | None
    id: str | None = None
    to_fill: list[str] = field(default_factory=list)  # columns of the sample
    media_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels_file: Path | None = None

    @property
    def only_in_train(self) -> list[str]:
        return [column for column in self.train.columns if column not in self.test.columns]


def is_id_name(column: str) -> bool:
    said = words(column)
    return bool(said) and (said[-1] in _ID_WORDS or said[0] == "id")


def spelt_like(table: pd.DataFrame, model: pd.DataFrame) -> pd.DataFrame:
    spelling = {plain(column): column for column in model.columns if column not in table.columns}
    return table.rename(columns={c: spelling.pop(plain(c), c) for c in table.columns if c not in model.columns})


def assemble(files: Files) -> Draft:
    roles, index = Roles.of(files), MediaIndex(files)
    if not roles.samples and not roles.tests:
        found = ", ".join(list(files.expanded)[:8]) or "nothing"
        raise BadTask(f"{files.name}: needs a sample submission or a test table, such as test.csv. Found: {found}.")
    sample = _read_rows(files, roles.samples[0], text=True) if roles.samples else None
    sample_id = None if sample is None else _id_of(sample)
    keys = [sample_id] if sample_id else []
    draft = Draft(pd.DataFrame(), pd.DataFrame(), sample)
    # Of several pairs such as train_identity and train_transaction, the largest is the main one.
    roles.trains.sort(key=lambda name: (bool(subject_of(name)), -files.tables[name].stat().st_size))
    others = [name for name in roles.others if not holds_answers(name)]
    train_name = next(iter(roles.trains + roles.labels + (others if len(others) == 1 else [])), None)
    roles.tests.sort(key=lambda name: subject_of(name) != subject_of(train_name or ""))
    if train_name:
        draft.train, draft.labels_file = _read_train(files, train_name, keys, draft), files.tables[train_name]
    used = [train_name, _read_test(files, roles.tests, sample_id, draft)]
    _join_labels(files, [name for name in roles.labels if name != train_name], keys, draft)
    if train_name:
        _attach_media(index, draft)
        unused = [name for name in roles.trains + roles.tests + others if name not in used]
        _join_side_tables(files, unused, keys, draft)
    else:
        _label_by_path(files, index, draft)
    return draft


def _read_rows(files: Files, name: str, **options: Any) -> pd.DataFrame:
    table = read_table(files.tables[name], **options)
    if table.empty:
        raise BadTask(f"{name}: has no rows. Fetch it again.")
    return table


def _id_of(sample: pd.DataFrame) -> str | None:
    unique = [column for column in sample.columns if sample[column].is_unique] if sample.shape[1] > 1 else []
    named = [column for column in unique if is_id_name(column)]
    return sample.columns[0] if sample.columns[0] in unique and not named else next(iter(named), None)


def _read_train(files: Files, name: str, keys: list[str], draft: Draft) -> pd.DataFrame:
    share = LARGEST_TABLE_BYTES / max(files.tables[name].stat().st_size, 1)
    if share < 1:
        draft.notes.append(f"{name} is over {LARGEST_TABLE_BYTES:,} bytes, so a random {share:.0%} of it was read.")
    return _read_rows(files, name, text=keys, share=share)


def _read_test(files: Files, names: list[str], sample_id: str | None, draft: Draft) -> str | None:
    sample, failure = draft.sample, None
    for name in names:
        test = spelt_like(_read_rows(files, name, text=[sample_id] if sample_id else []), draft.train)
        if sample is None:
            draft.test = test
            draft.id = next((column for column in test.columns if is_id_name(column) and test[column].is_unique), None)
            if draft.id:  # read again, so that ids keep their leading zeros
                draft.test[draft.id] = spelt_like(_read_rows(files, name, text=[draft.id]), test)[draft.id]
            return name
        try:
            _line_up(test, name, sample, sample_id, draft)
        except BadTask as error:
            failure = failure or error
        else:
            return name
    if failure:
        raise failure
    if sample is None or sample_id is None:
        raise BadTask(f"{files.name}: there is no test table, and the sample submission has no column of unique ids.")
    draft.test = spelt_like(sample[[sample_id]], draft.train)
    draft.id = draft.test.columns[0]
    draft.to_fill = [column for column in sample.columns if column != sample_id]
    if draft.id in draft.train:
        listed = draft.train[draft.id].isin(sample[sample_id])
        unlabelled = draft.train.columns[draft.train[listed].isna().all()]
        if listed.sum() == len(sample) and len(unlabelled):  # one table holds both, with test's labels left empty
            _line_up(draft.train[listed].drop(columns=unlabelled), "the data", sample, sample_id, draft)
            draft.train = draft.train[~listed].reset_index(drop=True)
    return None


def _line_up(test: pd.DataFrame, name: str, sample: pd.DataFrame, sample_id: str | None, draft: Draft) -> None:
    """Puts the test rows in the sample's order, and tells the sample's columns to fill from those to copy."""
    in_test = dict(zip(sample.columns, spelt_like(sample.head(0), test).columns, strict=True))
    others = [column for column in sample.columns if column != sample_id]
    copied = [c for c in others if in_test[c] in test and _same_values(sample[c], test[in_test[c]])]
    to_fill = [column for column in others if column not in copied] or others[-1:]
    copied = [column for column in copied if column not in to_fill]
    wanted = sample[sample_id] if sample_id else _joined(sample, copied, "\0")
    held = _ids_in(test, in_test[sample_id], wanted) if sample_id else _joined(test, [in_test[c] for c in copied], "\0")
    if held is not None and held.is_unique and wanted.isin(held).all():
        test = test.iloc[pd.Index(held).get_indexer(pd.Index(wanted))]
    elif sample_id and held is not None:
        strange = wanted[~wanted.isin(held)]
        fault = f'lacks the id "{strange.iloc[0]}" that the sample submission has' if len(strange) else "repeats ids"
        raise BadTask(f"{name}: {fault}. It needs one row for each row of the submission.")
    elif len(test) != len(sample):
        raise BadTask(
            f"{name}: has {len(test):,} rows and the sample submission {len(sample):,}, with no id in common. "
            "It needs one row for each row of the submission."
        )
    else:
        draft.notes.append(f"The rows of {name} are taken to be in the order of the sample submission.")
    draft.test, draft.to_fill = test.reset_index(drop=True), to_fill
    if sample_id:
        draft.id = in_test[sample_id]
        if draft.id not in test:
            draft.id = spelt_like(sample[[sample_id]], draft.train).columns[0]
            draft.test = draft.test.assign(**{draft.id: sample[sample_id]})


def _same_values(written: "pd.Series[str]", values: "pd.Series[Any]") -> bool:
    if pd.api.types.is_numeric_dtype(values):
        return values.nunique() > 1 and set(pd.to_numeric(written, errors="coerce").dropna()) == set(values.dropna())
    return values.nunique() > 1 and set(written) == set(as_text(values))


def _joined(table: pd.DataFrame, columns: Any, separator: str) -> "pd.Series[str]":
    if not columns:
        return pd.Series("", index=table.index)
    first, *rest = (as_text(table[column]) for column in columns)
    return first.str.cat(rest, sep=separator) if rest else first


def _ids_in(test: pd.DataFrame, name: str, wanted: "pd.Series[str]") -> "pd.Series[str] | None":
    """The sample's ids as test holds them: under that name, under another, or made of several columns."""
    if name in test:
        return as_text(test[name])
    known, top = set(wanted), test.head(20)
    for count in (1, 2, 3):
        for columns in permutations(test.columns[:8], count):
            for separator in "_-"[: min(count, 2)]:
                if set(_joined(top, columns, separator)) <= known:
                    held = _joined(test, columns, separator)
                    if held.is_unique and set(held) >= known:
                        return held
    return None


def _join_labels(files: Files, names: list[str], keys: list[str], draft: Draft) -> None:
    """Labels that are kept apart from the features, as in train_labels.csv or y_train.csv."""
    if not names or {plain(column) for column in draft.to_fill} & set(map(plain, draft.train.columns)):
        return
    train, labels = draft.train, spelt_like(_read_rows(files, names[0], text=keys), draft.train)
    shared = [column for column in labels.columns if column in train.columns]
    if shared and not labels.duplicated(shared).any() and set(shared) <= set(draft.test.columns) | {train.columns[0]}:
        draft.train = _left_join(train, labels, shared)
    elif not shared and len(labels) == len(train):
        draft.train = pd.concat([train, labels], axis=1)
    else:
        return
    draft.labels_file = files.tables[names[0]]
    draft.notes.append(f"Labels were read from {names[0]}.")


def _left_join(table: pd.DataFrame, extra: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    indexed = extra.drop(columns=keys).set_axis(_joined(extra, keys, "\0"))
    return pd.concat([table, indexed.reindex(_joined(table, keys, "\0")).set_axis(table.index)], axis=1)


def _join_side_tables(files: Files, names: list[str], keys: list[str], draft: Draft) -> None:
    """Tables with one row for each store, user or the like add their columns to both sides."""
    for subject in dict.fromkeys(map(subject_of, names)):
        group = [name for name in names if subject_of(name) == subject]
        if not subject or not _join_side_table(files, group, keys, draft):
            draft.notes.append(f"Not used: {', '.join(group)}.")


def _join_side_table(files: Files, names: list[str], keys: list[str], draft: Draft) -> bool:
    if any(files.tables[name].stat().st_size > _LARGEST_SIDE_TABLE_BYTES for name in names):
        return False
    try:
        extra = pd.concat([spelt_like(read_table(files.tables[name], text=keys), draft.train) for name in names])
    except BadTask:
        return False  # not every JSON file is a table; the caller notes it
    shared = [column for column in extra.columns if column in draft.train.columns or column in draft.test.columns]
    if not 0 < len(shared) <= 3 or any(column not in draft.train or column not in draft.test for column in shared):
        return False
    held = _joined(extra.reset_index(drop=True), shared, "\0")
    if not held.is_unique or not all(_joined(t, shared, "\0").isin(held).any() for t in (draft.train, draft.test)):
        return False
    draft.train, draft.test = (_left_join(t, extra.reset_index(drop=True), shared) for t in (draft.train, draft.test))
    draft.notes.append(f"Joined on {', '.join(shared)}: {', '.join(names)}.")
    return True


def _attach_media(index: MediaIndex, draft: Draft) -> None:
    pairs = [(column, column) for column in draft.test.columns if column in draft.train.columns]
    if draft.id and draft.id not in draft.train:
        pairs += [(column, draft.id) for column in draft.only_in_train[:4]]
    for in_train, in_test in pairs:
        is_key = in_test == draft.id
        if not is_key and pd.api.types.is_numeric_dtype(draft.test[in_test]) and not is_id_name(in_test):
            continue
        test_paths = index.paths_for(draft.test[in_test], "test")
        train_paths = None if test_paths is None else index.paths_for(draft.train[in_train], "train")
        if train_paths is None or test_paths is None:
            continue
        if any(draft.test[column].equals(test_paths) for column in draft.media_columns):
            continue
        name = in_test if not is_key else FILE_COLUMN + "_" * (FILE_COLUMN in draft.train or FILE_COLUMN in draft.test)
        draft.train = draft.train.rename(columns={in_train: in_test}).assign(**{name: train_paths})
        draft.test = draft.test.assign(**{name: test_paths})
        draft.media_columns.append(name)
        if lacking := int(test_paths.isna().sum()):
            raise BadTask(f'{lacking:,} test rows have no file, such as "{_first_without(draft, name)}". Add them.')
        if lacking := int(train_paths.isna().sum()):
            draft.notes.append(f"{lacking:,} training rows have no file, and were left out.")
            draft.train = draft.train[train_paths.notna()].reset_index(drop=True)


def _first_without(draft: Draft, column: str) -> object:
    row = draft.test[column].isna().idxmax()
    return draft.test.at[row, draft.id] if draft.id else f"row {int(row) + 1}"


def _label_by_path(files: Files, index: MediaIndex, draft: Draft) -> None:
    paths = index.paths_for(draft.test[draft.id], "test") if draft.id else None
    if draft.id is None or paths is None or paths.isna().any():
        raise BadTask(f"{files.name}: there is no training table such as train.csv, nor a file for each test id.")
    train, note = labelled_by_path(files, set(paths))
    name = FILE_COLUMN + "_" * (draft.id == FILE_COLUMN)
    draft.train, draft.test = train.rename(columns={FILE_COLUMN: name}), draft.test.assign(**{name: paths})
    draft.media_columns.append(name)
    draft.notes.append(note)
