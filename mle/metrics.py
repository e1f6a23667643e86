"""The metrics, each with its direction. All take `truth` and `predictions` as two-dimensional arrays:

| problem    | truth                      | predictions                      |
|------------|----------------------------|----------------------------------|
| binary     | (n, 1), 0 or 1             | (n, 1), the probability of 1     |
| multiclass | (n, 1), the class's index  | (n, classes), probabilities      |
| multilabel | (n, targets), 0 or 1       | (n, targets), probabilities of 1 |
| regression | (n, targets)               | (n, targets)                     |
| text       | (n, 1), strings            | (n, 1), strings                  |

With several targets the score is the mean of the columns' scores, unless the metric says otherwise.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from scipy.special import rel_entr
from scipy.stats import rankdata
from sklearn import metrics as sk

from mle.errors import UnknownMetric

Array = NDArray[Any]
Scorer = Callable[[Array, Array], float]
# What a submission holds. Ratings are values rounded to whole numbers; a ranking is the likeliest few classes.
Needs = Literal["probabilities", "labels", "ranking", "values", "ratings", "text"]

SMALLEST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Metric:
    name: str
    higher_is_better: bool
    needs: Needs
    scorer: Scorer
    on_logarithms: bool = False  # errors are ratios, so models do best on log(1 + target)
    top: int = 1  # how many classes a ranking lists

    def score(self, truth: Array, predictions: Array) -> float:
        return float(self.scorer(truth.reshape(len(truth), -1), predictions.reshape(len(predictions), -1)))

    def is_better(self, score: float, than: float) -> bool:
        """A tie is not better, and NaN is better than nothing."""
        return not np.isnan(score) and bool(np.isnan(than) or (score > than if self.higher_is_better else score < than))

    @property
    def direction(self) -> str:
        return "higher is better" if self.higher_is_better else "lower is better"


def decide(predictions: Array, *, targets: int) -> Array:
    """Probabilities as labels, in the form of `truth`. Text is already decided."""
    if predictions.dtype.kind in "OUT":
        return predictions
    if predictions.shape[1] > targets:
        return np.asarray(predictions.argmax(axis=1))[:, None]
    return (predictions >= 0.5).astype(int)


def _by_column(scorer: Scorer) -> Scorer:
    return lambda truth, said: float(np.mean([scorer(a, b) for a, b in zip(truth.T, said.T, strict=True)]))


def _by_class(scorer: Scorer) -> Scorer:
    """Each class against the rest. One that is always or never true in these rows cannot be ranked."""

    def score(truth: Array, said: Array) -> float:
        if said.shape[1] > truth.shape[1]:
            truth = truth == np.arange(said.shape[1])
        varied = truth.min(axis=0) != truth.max(axis=0)
        return _by_column(scorer)(truth[:, varied], said[:, varied]) if varied.any() else float("nan")

    return score


def _on_labels(scorer: Scorer) -> Scorer:
    return lambda truth, said: _by_column(scorer)(truth, decide(said, targets=truth.shape[1]))


def _log_loss(truth: Array, said: Array, *, balanced: bool = False) -> float:
    said = np.clip(said, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)
    if said.shape[1] > truth.shape[1]:
        given = np.take_along_axis(said / said.sum(axis=1, keepdims=True), truth.astype(int), axis=1)
    else:
        given = np.where(truth == 1, said, 1 - said)
    losses = -np.log(given)
    return float(np.mean([losses[truth == label].mean() for label in np.unique(truth)]) if balanced else losses.mean())


def _f_score(truth: Array, said: Array, *, average: str, beta: float = 1) -> float:
    labels = decide(said, targets=truth.shape[1])
    if truth.shape[1] > 1:
        average = "samples" if average == "binary" else average
    elif average == "samples":
        average = "micro"  # the same thing, with one label a row
    elif average == "binary" and said.shape[1] > 1:
        average = "macro"
    return float(sk.fbeta_score(truth.astype(int), labels, beta=beta, average=average, zero_division=0))


def _mean_precision(truth: Array, said: Array, *, top: int) -> float:
    if said.shape[1] == 1:
        said = np.hstack([1 - said, said])
    relevant = truth == np.arange(said.shape[1]) if truth.shape[1] == 1 else truth == 1
    hits = np.take_along_axis(relevant, np.argsort(-said, axis=1, kind="stable")[:, :top], axis=1)
    precisions = hits * hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return float(np.mean(precisions.sum(axis=1) / np.clip(relevant.sum(axis=1), 1, top)))


def _quadratic_kappa(truth: Array, said: Array) -> float:
    said = np.rint(said)
    by_chance = truth.var() + said.var() + (truth.mean() - said.mean()) ** 2
    return float(1 - np.mean((truth - said) ** 2) / by_chance) if by_chance else float("nan")


def _rmse(truth: Array, said: Array) -> float:
    return float(np.sqrt(np.mean((truth - said) ** 2)))


def _rmsle(truth: Array, said: Array) -> float:
    return _rmse(np.log1p(truth), np.log1p(np.maximum(said, 0)))


def _rmse_of_logs(truth: Array, said: Array) -> float:
    return _rmse(np.log(truth), np.log(np.maximum(said, SMALLEST_PROBABILITY)))


def _smape(truth: Array, said: Array) -> float:
    size = np.abs(truth) + np.abs(said)
    return float(200 * np.mean(np.abs(truth - said) / np.where(size == 0, 1, size)))


def _rmspe(truth: Array, said: Array) -> float:
    counted = truth != 0
    return _rmse(said[counted] / truth[counted], np.ones(counted.sum()))


def _pearson(truth: Array, said: Array) -> float:
    return float(np.corrcoef(truth, said)[0, 1]) if truth.std() and said.std() else 0.0


def _kl_divergence(truth: Array, said: Array) -> float:
    said = np.maximum(said, SMALLEST_PROBABILITY)
    shares = [rows / rows.sum(axis=1, keepdims=True) for rows in (truth, said)]
    return float(rel_entr(*shares).sum(axis=1).mean())


def _word_overlap(truth: str, said: str) -> float:
    ours, theirs = set(truth.lower().split()), set(said.lower().split())
    return len(ours & theirs) / len(ours | theirs) if ours | theirs else 1.0


def _by_text(scorer: Callable[[str, str], float]) -> Scorer:
    return lambda truth, said: float(np.mean(list(map(scorer, map(str, truth.flat), map(str, said.flat)))))


_HIGHER, _LOWER = True, False
METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", _HIGHER, "labels", _on_labels(lambda truth, said: float(np.mean(truth == said)))),
        Metric("balanced_accuracy", _HIGHER, "labels", _on_labels(sk.balanced_accuracy_score)),
        Metric("f1", _HIGHER, "labels", partial(_f_score, average="binary")),
        Metric("f1_macro", _HIGHER, "labels", partial(_f_score, average="macro")),
        Metric("f1_micro", _HIGHER, "labels", partial(_f_score, average="micro")),
        Metric("f1_weighted", _HIGHER, "labels", partial(_f_score, average="weighted")),
        Metric("f1_samples", _HIGHER, "labels", partial(_f_score, average="samples")),
        Metric("f2", _HIGHER, "labels", partial(_f_score, average="binary", beta=2)),
        Metric("mcc", _HIGHER, "labels", _on_labels(sk.matthews_corrcoef)),
        Metric("kappa", _HIGHER, "labels", _on_labels(sk.cohen_kappa_score)),
        Metric("auc", _HIGHER, "probabilities", _by_class(sk.roc_auc_score)),
        Metric("gini", _HIGHER, "probabilities", _by_class(lambda truth, said: 2 * sk.roc_auc_score(truth, said) - 1)),
        Metric("average_precision", _HIGHER, "probabilities", _by_class(sk.average_precision_score)),
        Metric("log_loss", _LOWER, "probabilities", _log_loss),
        Metric("balanced_log_loss", _LOWER, "probabilities", partial(_log_loss, balanced=True)),
        Metric("brier", _LOWER, "probabilities", _by_class(sk.mean_squared_error)),
        Metric("quadratic_kappa", _HIGHER, "ratings", _by_column(_quadratic_kappa)),
        Metric("rmse", _LOWER, "values", _by_column(_rmse)),
        Metric("mse", _LOWER, "values", sk.mean_squared_error),
        Metric("rmsle", _LOWER, "values", _by_column(_rmsle), on_logarithms=True),
        Metric("rmse_log", _LOWER, "values", _by_column(_rmse_of_logs), on_logarithms=True),
        Metric("rmspe", _LOWER, "values", _by_column(_rmspe), on_logarithms=True),
        Metric("mae", _LOWER, "values", sk.mean_absolute_error),
        Metric("median_absolute_error", _LOWER, "values", sk.median_absolute_error),
        Metric("mape", _LOWER, "values", sk.mean_absolute_percentage_error, on_logarithms=True),
        Metric("smape", _LOWER, "values", _smape, on_logarithms=True),
        Metric("r2", _HIGHER, "values", sk.r2_score),
        Metric("pearson", _HIGHER, "values", _by_column(_pearson)),
        Metric("spearman", _HIGHER, "values", _by_column(lambda a, b: _pearson(rankdata(a), rankdata(b)))),
        Metric("kl_divergence", _LOWER, "values", _kl_divergence),
        Metric("word_jaccard", _HIGHER, "text", _by_text(_word_overlap)),
        Metric("levenshtein", _LOWER, "text", _by_text(Levenshtein.distance)),
    )
}
_OTHER_NAMES = {
    "accuracy": "acc",
    "auc": "rocauc aucroc auroc roc meanauc",
    "average_precision": "ap prauc aucpr",
    "f1": "f1score",
    "f1_macro": "macrof1",
    "f1_micro": "microf1",
    "f1_weighted": "weightedf1",
    "gini": "normalizedgini",
    "log_loss": "crossentropy multiclasslogloss mlogloss binarylogloss",
    "mae": "meanabsoluteerror",
    "mse": "meansquarederror",
    "quadratic_kappa": "qwk quadraticweightedkappa",
    "rmse": "mcrmse rootmeansquarederror",
    "rmse_log": "logrmse rmseoflogs rmselogs",
    "rmsle": "mcrmsle meanrmsle rootmeansquaredlogerror rootmeansquaredlogarithmicerror",
}


def metric_named(name: str) -> Metric:
    """Letter case and punctuation do not matter: `ROC-AUC` is `auc`."""
    bare = re.sub(r"[^a-z0-9]", "", name.lower())
    if ranked := re.fullmatch(r"map(?:at)?([1-9]\d*)", bare):
        top = int(ranked[1])
        return Metric(f"map@{top}", _HIGHER, "ranking", partial(_mean_precision, top=top), top=top)
    for metric in METRICS.values():
        if bare == metric.name.replace("_", "") or bare in _OTHER_NAMES.get(metric.name, "").split():
            return metric
    raise UnknownMetric(f'Unknown metric "{name}". {CHOICES}')


CHOICES = f"Pass --metric with one of: {', '.join(METRICS)}, map@K."
