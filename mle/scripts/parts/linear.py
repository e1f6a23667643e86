"""Linear models, and turning their margins into probabilities."""

from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import KFold

from mle.scripts.parts.contract import SEED, Array, class_count


def class_scores(model: Any, x: Any, classes: int) -> Array:
    """A score for every class, also for one that the model never saw."""
    own = model.decision_function(x) if hasattr(model, "decision_function") else model.predict_log_proba(x)
    own = np.column_stack([-own, own]) / 2 if own.ndim == 1 else own
    scores = np.repeat(own.min(axis=1, keepdims=True), classes, axis=1)
    scores[:, model.classes_] = own
    return scores


def inner_folds(y: Array, count: int) -> list[tuple[Array, Array]]:
    """Random folds, less any that would leave a single class to learn from."""
    folds = KFold(count, shuffle=True, random_state=SEED).split(y)
    return [(fit, held) for fit, held in folds if len(np.unique(y[fit])) > 1]


def calibration(held_out_scores: Array, y: Array) -> tuple[float, float]:
    """The factor by which scores become the best probabilities, and the log loss of those."""
    # A trace of doubt keeps the factor finite where the classes are wholly apart.
    truth = np.eye(held_out_scores.shape[1])[y] + 1 / (len(y) * held_out_scores.shape[1])

    def loss(power: float) -> float:
        return float(-(truth * log_softmax(held_out_scores * np.exp(power), axis=1)).sum() / len(y))

    best = minimize_scalar(loss, bounds=(-5, 4), method="bounded")
    return float(np.exp(best.x)), float(best.fun)


def best_classifier(models: list[Any], x: Any, y: Array, x_test: Any) -> Array:
    """Probabilities from the model that does best on held-out rows. It stops at the first that does worse."""
    classes, folds = class_count(y), inner_folds(y, 4)[: 1 if len(y) > 5000 else 4]
    held_y = np.concatenate([y[held] for _, held in folds])
    best, best_factor, best_loss = models[0], 1.0, np.inf
    for model in models:
        scores = np.vstack([class_scores(model.fit(x[fit], y[fit]), x[held], classes) for fit, held in folds])
        factor, loss = calibration(scores, held_y)
        if loss >= best_loss:
            break
        best, best_factor, best_loss = model, factor, loss
    return np.asarray(softmax(best_factor * class_scores(best.fit(x, y), x_test, classes), axis=1))


def linear_model(x: Array, y: Array, x_test: Array) -> Array:
    if class_count(y):
        return best_classifier([LogisticRegression(C=c, max_iter=300) for c in (0.003, 0.03, 0.3, 3)], x, y, x_test)
    return np.asarray(RidgeCV(alphas=np.logspace(-2, 5, 15)).fit(x, y).predict(x_test))
