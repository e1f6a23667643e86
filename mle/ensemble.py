"""Combines attempts. Each fold is scored with the choice and the weights that the other folds give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from mle.metrics import Array
from mle.runner import Predictions
from mle.study import Study

Method = Literal["best", "blend"]
_SURE = 1e-6
_CELLS_TO_FIT = 200_000


@dataclass(frozen=True)
class Ensemble:
    method: Method
    shares: Array
    predictions: Predictions
    score: float
    loss: float
    """A smooth stand-in for the metric, which tells near-equal ensembles apart with less noise."""


@dataclass(frozen=True)
class _Blend:
    weights: Array  # by member, and for regression by target
    adjustment: float = 0.0


def combine(study: Study, members: Sequence[Predictions], method: Method) -> Ensemble:
    held, numbers = np.stack([member.held for member in members]), study.split.numbers
    mixer, nested = _Mixer(study, method), np.empty_like(held[0])
    for number in np.unique(numbers):
        blend = mixer.fit(held, np.flatnonzero(numbers != number))
        nested[numbers == number] = mixer.apply(blend, held[:, numbers == number])
    blend = mixer.fit(held, np.arange(len(numbers)))
    test = mixer.apply(blend, np.stack([member.test for member in members]))
    shares = blend.weights.reshape(len(members), -1).mean(axis=1)
    score, loss = study.metric.score(study.truth, nested), mixer.loss(study.truth, nested)
    return Ensemble(method, shares / shares.sum(), Predictions(nested, test), score, loss)


class _Mixer:
    def __init__(self, study: Study, method: Method) -> None:
        self.study, self.method, self.problem, self.metric = study, method, study.task.problem, study.metric
        self.power = 1 if study.brief["absolute_error"] else 2

    def fit(self, held: Array, rows: Array) -> _Blend:
        rows = rows[:: len(rows) * held.shape[2] // _CELLS_TO_FIT + 1]
        said, truth = held[:, rows], self.study.truth[rows]
        if self.method == "best":
            sign = 1 if self.metric.higher_is_better else -1
            scores = np.nan_to_num([sign * self.metric.score(truth, each) for each in said], nan=-np.inf)
            return _Blend(np.eye(len(said))[np.argmax(scores)])
        blend = _Blend(self._averaging(said, truth) if self.problem == "regression" else self._stacking(said, truth))
        best = self.metric.score(truth, self.apply(blend, said))
        for adjustment in self._adjustments():
            trial = replace(blend, adjustment=adjustment)
            if self.metric.is_better(score := self.metric.score(truth, self.apply(trial, said)), best):
                blend, best = trial, score
        return blend

    def apply(self, blend: _Blend, said: Array) -> Array:
        if self.method == "best":
            return np.asarray(said[blend.weights.argmax()])
        if self.problem == "regression":
            mean = (self._scaled(said) * blend.weights[:, None]).sum(axis=0)
            mean = mean if self.study.log_offset is None else np.exp(mean) - self.study.log_offset
            return np.asarray(mean + blend.adjustment * (mean - mean.mean(axis=0)))
        evidence = np.tensordot(blend.weights, self._evidence(said), 1)
        if self.problem == "multiclass":
            commonness = np.log(self._chances(evidence).mean(axis=0) + _SURE)
            return self._chances(evidence - blend.adjustment * commonness)
        return self._chances(evidence + blend.adjustment)

    def loss(self, truth: Array, said: Array) -> float:
        if self.problem == "text":
            return 0.0
        if self.problem == "regression":
            return float((np.abs(self._scaled(said) - self._scaled(truth)) ** self.power).mean())
        given = np.take_along_axis(said, truth, 1) if self.problem == "multiclass" else np.where(truth, said, 1 - said)
        return float(-np.log(np.maximum(given, _SURE)).mean())

    def _adjustments(self) -> Sequence[float]:
        """Ratings gain by being spread out, and metrics that weigh rare classes by a lean towards those."""
        if self.metric.needs == "ratings":
            return (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
        if self.metric.name == "accuracy" or (self.metric.needs != "labels" and "balanced" not in self.metric.name):
            return ()
        return (0.25, 0.5, 0.75, 1.0) if self.problem == "multiclass" else (-2, -1, -0.5, 0.4, 0.8, 1.2, 1.6, 2.2, 3, 4)

    def _averaging(self, said: Array, truth: Array) -> Array:
        """For each target, adds whichever member helps the mean most, again and again."""
        errors, targets = self._scaled(said) - self._scaled(truth), np.arange(truth.shape[1])
        counts, total = np.zeros((len(said), len(targets))), np.zeros(truth.shape)
        for _ in range(20):
            best = (np.abs(total + errors) ** self.power).sum(axis=1).argmin(axis=0)
            counts[best, targets] += 1
            total += errors[best, :, targets].T
        return counts / 20

    def _stacking(self, said: Array, truth: Array) -> Array:
        """A logistic regression on the members' log odds, with weights that are never negative and held near equal."""
        evidence, even = self._evidence(said), 1 / len(said)
        wanted = truth == np.arange(said.shape[2]) if self.problem == "multiclass" else truth
        scored = truth.size

        def loss_and_slope(weights: Array) -> tuple[float, Array]:
            total = np.tensordot(weights, evidence, 1)
            scale = np.logaddexp.reduce(total, axis=1) if self.problem == "multiclass" else np.logaddexp(0, total)
            loss = scale.sum() - (total * wanted).sum() + 2 * ((weights - even) ** 2).sum()
            slope = np.tensordot(evidence, self._chances(total) - wanted, 2) + 4 * (weights - even)
            return loss / scored, slope / scored

        start, bounds = np.full(len(said), even), [(0, 5)] * len(said)
        weights = minimize(loss_and_slope, start, jac=True, bounds=bounds, options={"maxiter": 40}).x
        # Where no member knows anything, their order is still better kept than flattened to one value.
        return np.asarray(weights if weights.sum() > 0.01 else start * 0.01)

    def _scaled(self, values: Array) -> Array:
        offset = self.study.log_offset
        return values if offset is None else np.asarray(np.log(np.maximum(values, 0) + (offset or 1e-12)))

    def _evidence(self, said: Array) -> Array:
        said = said.clip(_SURE, 1 - _SURE)
        return np.asarray(np.log(said) if self.problem == "multiclass" else logit(said))

    def _chances(self, evidence: Array) -> Array:
        return np.asarray(softmax(evidence, axis=1) if self.problem == "multiclass" else expit(evidence))
