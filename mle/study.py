"""A task as scripts meet it: what they are told, and the files that each of their runs is given."""

import hashlib
import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

from mle.audit.findings import Finding, Safeguards
from mle.clock import Clock
from mle.errors import NoResult
from mle.folds import Fold, make_split
from mle.metrics import Array
from mle.protocols import Options
from mle.task import Task

_IMAGE = re.compile(r"(?i).*\.(jpe?g|png|bmp|gif|tiff?|webp|p[pg]m)")
_DATE = r"\d{4}[-/]\d\d?[-/]\d\d?([ T].*)?|\d\d?[/.-]\d\d?[/.-]\d{4}( .*)?"


@dataclass(frozen=True)
class Sitting:
    """One run of a script. Rows are numbered through `task.train` and on through `task.test`."""

    name: str
    fit: Array
    wanted: Array


class Study:
    def __init__(self, task: Task, findings: Sequence[Finding], options: Options, work: Path) -> None:
        self.task, self.findings, self.options, self.metric = task, findings, options, task.metric
        self.safeguards = Safeguards.of(task, findings, exploit_leaks=options.exploit_leaks)
        self.split = make_split(task, self.safeguards, options.folds, options.seed)
        self.truth, self.media = task.truth[self.split.held], work / "media"
        self.cores: int = options.cores or joblib.cpu_count()
        self.test_rows = len(task.train) + np.arange(len(task.test))
        # One shuffle gives the order, the ids and the files' names, since each of the originals may follow the label.
        self._places = np.random.default_rng(options.seed).permutation(len(task.train) + len(task.test))
        self._files: dict[str, str] = {}
        self.id, self.table = self._unlabelled_table()

    @cached_property
    def sittings(self) -> list[Sitting]:
        """The first learns from every row. In the folds, test rows are mixed in where that is cheap and makes sense."""
        mixed = not self.split.by_time and len(self.task.test) <= 2 * len(self.task.train)
        folds = [Fold(np.flatnonzero(self.safeguards.keep), self.test_rows)]
        folds += [Fold(f.fit, np.append(f.held, self.test_rows) if mixed else f.held) for f in self.split.folds]
        return [
            Sitting(f"fold {number}" if number else "all rows", self._ordered(fold.fit), self._ordered(fold.held))
            for number, fold in enumerate(folds)
        ]

    @property
    def unlabelled_sitting(self) -> Sitting:
        whole = self.sittings[0]
        return Sitting("preparing", whole.fit[:0], self._ordered(np.append(whole.fit, whole.wanted)))

    @cached_property
    def columns(self) -> list[str]:
        """Of a script's predictions, after the id."""
        return [f"class {name}" if name == self.id else name for name in self.task.outputs]

    @cached_property
    def log_offset(self) -> float | None:
        if self.task.problem != "regression" or not self.metric.on_logarithms or self.task.truth.min() < 0:
            return None
        return 1.0 if self.metric.name == "rmsle" or self.task.truth.min() == 0 else 0.0

    @cached_property
    def brief(self) -> dict[str, Any]:
        """The part of task.json that is the same in every run."""
        task, table = self.task, self.table
        files = [name for name in task.media_columns if name in table and table[name].count()]
        images = [name for name in files if _IMAGE.fullmatch(table[name].dropna().iloc[0])]
        features = [name for name in self.safeguards.features if name not in task.media_columns]
        if self.id not in features and not pd.api.types.is_numeric_dtype(table[self.id]):
            features.append(self.id)
        time = self.safeguards.time_column if self.split.by_time else task.time_column
        classes = {"multilabel": ["0", "1"]}.get(task.problem) or [str(label) for label in task.classes] or None
        return {
            "id": self.id,
            "problem": task.problem,
            "targets": [
                {"name": name, "classes": classes, "columns": self.columns if len(task.targets) == 1 else [name]}
                for name in task.targets
            ],
            "metric": self.metric.name,
            "higher_is_better": self.metric.higher_is_better,
            "log_offset": self.log_offset,
            "absolute_error": self.metric.name in ("mae", "median_absolute_error", "mape", "smape"),
            "features": features,
            "text_columns": [name for name in task.text_columns if name in features],
            "date_columns": [name for name in features if _holds_dates(table[name])],
            "time_column": time if time in features else None,
            "in_time_order": self.split.by_time,
            "series_columns": self._series_columns(time, features) if self.split.by_time and time in features else None,
            "image_column": next(iter(images), None),
            "file_column": next((name for name in files if name not in images), None),
            "seed": self.options.seed,
        }

    @cached_property
    def fingerprint(self) -> str:
        """Of all that a script's predictions depend on."""
        digest = hashlib.sha256(json.dumps([self.brief, [str(each) for each in self.task.datasets]]).encode())
        for sitting in self.sittings:
            digest.update(sitting.fit.tobytes() + sitting.wanted.tobytes())
        return digest.hexdigest()[:16]

    def link_media(self, clock: Clock) -> None:
        self.media.mkdir(parents=True, exist_ok=True)
        for original, copy in self._files.items():
            clock.raise_if_cancelled()
            if clock.left <= 0:
                raise NoResult("The time ran out while the media files were being gathered. Allow more --minutes.")
            Path(copy).unlink(missing_ok=True)
            try:
                Path(copy).hardlink_to(Path(original).resolve())
            except OSError:  # another file system, or another owner
                shutil.copyfile(original, copy)

    def write_input(self, sitting: Sitting, folder: Path) -> None:
        """The only place where labels are handed over: those of `sitting.fit`."""
        folder.mkdir(parents=True, exist_ok=True)
        features, labels = self._cells
        known, wanted = features.take(sitting.fit), features.take(sitting.wanted)
        for name in labels.column_names:
            known = known.append_column(name, labels[name].take(sitting.fit))
        sample = {self.id: wanted[self.id]} | dict.fromkeys(self.columns, np.zeros(len(wanted)))
        for name, rows in {"train": known, "test": wanted, "sample_submission": pyarrow.table(sample)}.items():
            pyarrow.csv.write_csv(rows, folder / f"{name}.csv")

    def write_brief(self, folder: Path, circumstances: Mapping[str, Any]) -> None:
        (folder / "task.json").write_text(json.dumps({**self.brief, **circumstances}, indent=1), encoding="utf-8")

    @property
    def leak_handling(self) -> list[str]:
        dropped = [name for name in self.task.features if name not in self.safeguards.features]
        rows, leaked = int((~self.safeguards.keep).sum()), len(self.safeguards.leaked)
        notes = {
            f"Columns kept out of the model: {', '.join(dropped)}.": dropped,
            f"{rows:,} training rows that hold test labels were kept out of the model.": rows,
            "Leaks were left in, as asked, so the score may not hold on new data.": self.options.exploit_leaks
            and any(finding.is_leak for finding in self.findings),
            f"The answers of {leaked:,} test rows were copied from a leak. The score does not count that.": leaked,
        }
        return [note for note, applies in notes.items() if applies]

    @cached_property
    def _cells(self) -> tuple[pyarrow.Table, pyarrow.Table]:
        """The features and the labels. Arrow writes them ten times as fast as pandas."""
        task, labels = self.task, self.task.train[list(self.task.targets)]
        if task.classes:
            labels = pd.DataFrame({task.targets[0]: np.array([str(name) for name in task.classes])[task.truth[:, 0]]})
        elif task.problem == "multilabel":
            labels = labels.astype(int)
        return _as_arrow(self.table), _as_arrow(labels)

    def _ordered(self, rows: Array) -> Array:
        rows = rows[np.argsort(self._places[rows])]
        if self.split.by_time and self.safeguards.time_column in self.table:
            return np.asarray(self.table[self.safeguards.time_column].iloc[rows].sort_values(kind="stable").index)
        return rows

    def _unlabelled_table(self) -> tuple[str, pd.DataFrame]:
        task, features = self.task, list(self.safeguards.features)
        table = pd.concat([task.train[features], task.test[features]], ignore_index=True)
        for number, column in enumerate(name for name in task.media_columns if name in features):
            table[column] = [
                self._renamed(path, f"{place}-{number}")
                for path, place in zip(table[column], self._places, strict=True)
            ]
        if task.id in features and task.id not in task.media_columns and table[task.id].is_unique:
            return str(task.id), table.astype({task.id: "str"})
        name = task.id if task.id and task.id not in features else "row_id"
        while name in (*features, *task.targets):
            name += "_"
        table.insert(0, name, self._telling_ids() or self._places + 1)
        return name, table

    def _telling_ids(self) -> list[str]:
        """Ids such as "0042_03" number a group and its member, so they are kept. Any other is replaced."""
        task = self.task
        leaks = any(task.id in finding.remedy.drop_columns for finding in self.findings)
        if task.id is None or task.id not in task.train or (leaks and not self.options.exploit_leaks):
            return []
        ids = pd.concat([task.train[task.id], task.test[task.id]]).astype(str)
        return list(ids) if ids.is_unique and ids.str.fullmatch(r"\d+([_/-]\d+)+").all() else []

    def _renamed(self, path: object, stem: str) -> str | None:
        if not isinstance(path, str | Path) or not Path(path).is_file():
            return None
        return self._files.setdefault(str(path), str(self.media / f"{stem}{Path(path).suffix}"))

    def _series_columns(self, time: str, features: list[str]) -> list[str] | None:
        """The fewest columns that, with the time, tell rows apart. None where rows do not form series."""
        known = self.table.iloc[np.flatnonzero(self.safeguards.keep)[-200_000:]]
        candidates = [name for name in features if name not in (time, self.id) and known[name].dtype.kind != "f"]
        keys: list[str] = []
        while known.duplicated([time, *keys]).mean() > 0.01:
            lengths = {
                name: len(known) / known.groupby([*keys, name], dropna=False).ngroups for name in candidates[:30]
            }
            usable = [name for name, length in lengths.items() if length >= 6 and name not in keys]
            if not usable or len(keys) == 4:
                return None
            keys.append(min(usable, key=lambda name: known.duplicated([time, *keys, name]).sum()))
        return keys


def _as_arrow(rows: pd.DataFrame) -> pyarrow.Table:
    as_text = {name: "str" for name, kind in rows.dtypes.items() if kind.kind not in "iuf"}
    return pyarrow.Table.from_pandas(rows.astype(as_text), preserve_index=False)


def _holds_dates(values: pd.Series) -> bool:
    if pd.api.types.is_datetime64_any_dtype(values):
        return True
    some = values.dropna().head(200)
    return len(some) > 0 and bool(some.astype(str).str.fullmatch(_DATE).mean() > 0.95)
