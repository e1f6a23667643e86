"""The score of out-of-fold predictions, and how far the test's may lie from it."""

import time
from dataclasses import dataclass

import numpy as np

from mle.metrics import Array
from mle.study import Study


@dataclass(frozen=True)
class Score:
    value: float
    standard_error: float
    """Of the difference from the test's score: both sets of rows are samples."""
    by_fold: tuple[float, ...]


def score(study: Study, predictions: Array, resamples: int = 20) -> Score:
    """A metric that is slow to compute gets fewer resamples, which alters the error alone."""
    until = time.monotonic() + resamples / 70
    measure, truth, numbers = study.metric.score, study.truth, study.split.numbers
    by_fold = np.array([measure(truth[numbers == n], predictions[numbers == n]) for n in np.unique(numbers)])
    size = min(len(truth), 5000, 200_000 // predictions.shape[1] + 50)
    samples = np.random.default_rng(0).integers(len(truth), size=(resamples, size))
    again = [
        measure(truth[rows], predictions[rows]) for n, rows in enumerate(samples) if n < 8 or time.monotonic() < until
    ]
    own = _spread(np.array(again)) * np.sqrt(size / len(truth))
    # Rows of one group or one period err together, which only the spread between folds shows.
    if study.split.by_time:
        error = max(_spread(by_fold) * np.sqrt(1 + 1 / len(by_fold)), own * np.sqrt(1 + len(by_fold)))
    else:
        error = max(own, _spread(by_fold) / np.sqrt(len(by_fold))) * np.sqrt(1 + len(truth) / len(study.task.test))
    return Score(measure(truth, predictions), float(error), tuple(by_fold[np.isfinite(by_fold)].tolist()))


def score_of_guessing(study: Study) -> float:
    """That of the training rows' mean, given for every row."""
    if study.task.problem == "text":
        return float("nan")
    known = study.task.as_predictions(study.task.train.iloc[study.split.held[:20_000]])
    return study.metric.score(study.truth, np.tile(known.mean(axis=0), (len(study.truth), 1)))


def _spread(values: Array) -> float:
    values = values[np.isfinite(values)]
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0
