"""What a competition asks for, and its data."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from mle.errors import UnknownMetric
from mle.metrics import CHOICES, Array, Metric, decide
from mle.task.files import DataFile, Files

Kind = Literal["tabular", "text", "image", "time_series", "general"]
Problem = Literal["binary", "multiclass", "multilabel", "regression", "text"]
Layout = Literal["column_per_target", "column_per_class", "label_list"]


@dataclass(frozen=True, eq=False)
class SubmissionShape:
    sample: pd.DataFrame  # every cell as the text in the file, so that ids keep their leading zeros
    columns: tuple[str, ...]  # those to fill, in the order of the targets or of the classes; the rest are copied
    layout: Layout = "column_per_target"
    separator: str = " "  # between the labels of a list


@dataclass(frozen=True, eq=False)
class Task:
    """Predictions are always an array of `len(rows)` by `len(outputs)`; mle/metrics.py has the table."""

    name: str
    files: Files
    description: str
    kind: Kind
    problem: Problem
    train: pd.DataFrame  # rows numbered from 0, each with all its targets
    test: pd.DataFrame  # rows numbered from 0, in the submission's order, without the targets
    id: str | None  # a column of `test`, and usually of `train`
    targets: tuple[str, ...]
    classes: tuple[Any, ...]  # of a binary or multiclass target, as they are in `train`; the second of two is "1"
    features: tuple[str, ...]  # in both tables. The id is among them only where it is the time or names a file
    submission: SubmissionShape
    stated_metric: Metric | None
    metric_source: str  # where the metric was read, or why it could not be
    text_columns: tuple[str, ...] = ()
    time_column: str | None = None  # pandas datetimes without a zone, or numbers
    media_columns: tuple[str, ...] = ()  # absolute paths, which may spell the label: hand scripts other names
    labels_in_test: pd.DataFrame | None = None  # target columns that the test file came with
    notes: tuple[str, ...] = ()  # what was assumed or left out

    @property
    def metric(self) -> Metric:
        if self.stated_metric is None:
            raise UnknownMetric(f"{self.name}: {self.metric_source} {CHOICES}")
        return self.stated_metric

    @property
    def datasets(self) -> tuple[DataFile, ...]:
        return self.files.fingerprints

    @property
    def folder(self) -> Path:
        """Holds the training labels, so scripts must not see it."""
        return self.files.root

    @property
    def outputs(self) -> tuple[str, ...]:
        """A name for each column of predictions."""
        return tuple(map(str, self.classes)) if self.problem == "multiclass" else self.targets

    @cached_property
    def truth(self) -> Array:
        return self.encode(self.train)

    def encode(self, labelled: pd.DataFrame) -> Array:
        """The target columns in the form that metrics take. A class that train lacks is -1."""
        if self.problem in ("binary", "multiclass"):
            return np.asarray(pd.Index(self.classes).get_indexer(labelled[self.targets[0]]))[:, None]
        return np.asarray(labelled[list(self.targets)].to_numpy(dtype=object if self.problem == "text" else float))

    def as_predictions(self, labelled: pd.DataFrame) -> Array:
        """Known labels as predictions that are certain of them."""
        truth = self.encode(labelled)
        if self.problem == "multiclass":
            truth = truth == np.arange(len(self.classes))
        return truth if self.problem == "text" else truth.astype(float)

    def to_submission(self, predictions: Array) -> pd.DataFrame:
        """Predictions for `test` in the sample's shape: probabilities, labels or values, as the metric needs."""
        cells = self._cells(predictions.reshape(len(self.test), -1))
        return self.submission.sample.assign(**dict(zip(self.submission.columns, cells.T, strict=True)))

    def _cells(self, predictions: Array) -> Array:
        needs, shape = self.metric.needs, self.submission
        if self.problem == "binary" and (shape.layout == "column_per_class" or needs == "ranking"):
            predictions = np.hstack([1 - predictions, predictions])
        if shape.layout == "label_list" or needs == "ranking":
            names = np.array([str(name) for name in self.classes or self.targets])
            if needs == "ranking":
                lists = list(names[np.argsort(-predictions, axis=1, kind="stable")[:, : self.metric.top]])
            else:
                lists = [names[row] for row in predictions >= 0.5]
            return np.array([[shape.separator.join(labels)] for labels in lists], dtype=object)
        if needs == "ratings":
            return np.asarray(np.clip(np.rint(predictions), self.truth.min(), self.truth.max()).astype(int))
        if needs == "labels" and self.problem != "text":
            labels = decide(predictions, targets=len(self.targets))
            if shape.layout == "column_per_class":
                return np.asarray(labels == np.arange(len(self.classes))).astype(int)
            return np.array(self.classes, dtype=object)[labels] if self.classes else labels
        return np.maximum(predictions, 0) if self.metric.name == "rmsle" else predictions

    def summary(self) -> dict[str, Any]:
        """Plain values, for people, prompts and the record."""
        return {
            "name": self.name,
            "kind": self.kind,
            "problem": self.problem,
            "id": self.id,
            "targets": list(self.targets),
            "classes": [str(label) for label in self.classes],
            "metric": self.stated_metric and self.stated_metric.name,
            "higher_is_better": self.stated_metric and self.stated_metric.higher_is_better,
            "metric_source": self.metric_source,
            "train_rows": len(self.train),
            "test_rows": len(self.test),
            "features": len(self.features),
            "text_columns": list(self.text_columns),
            "time_column": self.time_column,
            "media_columns": list(self.media_columns),
            "notes": list(self.notes),
        }
