"""Kernel models, which fit smooth functions better than trees do."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from mle.scripts.parts.contract import SEED, Array, class_count
from mle.scripts.parts.linear import best_classifier


def some_rows(count: int, at_most: int) -> Array:
    return np.sort(np.random.default_rng(SEED).permutation(count)[:at_most])


def matern(a: Array, b: Array) -> Array:
    distance = euclidean_distances(a, b)
    return np.asarray((1 + distance) * np.exp(-distance))


def fit_relevance(x: Array, y: Array) -> tuple[Array, float]:
    """A scale for each column, and the noise's share, that make `y` most likely under a Gaussian process."""
    rows = some_rows(len(y), 900)
    x, y = x[rows], y[rows] - y[rows].mean(axis=0)
    start = np.append(np.full(x.shape[1], -0.5 * np.log(x.shape[1]) - 0.7), -3.0)

    def loss_and_slope(logs: Array) -> tuple[float, Array]:
        scaled, noise = x * np.exp(logs[:-1]), np.exp(logs[-1])
        distance = euclidean_distances(scaled)
        decay = np.exp(-distance)
        factor = cho_factor((1 + distance) * decay + noise * np.eye(len(x)))
        inverse = cho_solve(factor, np.eye(len(x)))
        weights = inverse @ y
        misfit = (y * weights).sum() + 1e-12
        slope = inverse - len(x) * (weights @ weights.T) / misfit
        pull = slope * decay
        by_column = (scaled * (pull @ scaled)).sum(axis=0) - pull.sum(axis=1) @ scaled**2
        loss = len(x) / 2 * np.log(misfit) + np.log(np.diag(factor[0])).sum() + ((logs - start) ** 2).sum() / 4
        return loss, np.append(by_column, noise * np.trace(slope) / 2) + (logs - start) / 2

    bounds = [(-9, 3)] * len(start)
    logs = minimize(loss_and_slope, start, jac=True, bounds=bounds, options={"maxiter": 25, "maxfun": 35}).x
    return np.exp(logs[:-1]), float(np.exp(logs[-1]))


def gaussian_process(x: Array, y: Array, x_test: Array, noise: float) -> Array:
    rows = some_rows(len(y), 7000)
    x, mean = x[rows], y.mean()
    weights = cho_solve(cho_factor(matern(x, x) + noise * np.eye(len(x))), y[rows] - mean)
    return np.concatenate([matern(x_test[at : at + 2000], x) @ weights + mean for at in range(0, len(x_test), 2000)])


class ManyClassKernel:
    """One solve serves every class, and its margins calibrate better than the votes of a machine for each pair."""

    def __init__(self, strength: float, gamma: float) -> None:
        self.ridge = KernelRidge(alpha=1 / strength, kernel="rbf", gamma=gamma)

    def fit(self, x: Array, y: Array) -> "ManyClassKernel":
        self.classes_ = np.unique(y)
        self.ridge.fit(x, (y[:, None] == self.classes_).astype(float))
        return self

    def decision_function(self, x: Array) -> Array:
        return np.vstack([self.ridge.predict(x[at : at + 2000]) for at in range(0, len(x), 2000)])


def support_vectors(x: Array, y: Array, x_test: Array, strengths: tuple[float, ...], sharpness: float = 1) -> Array:
    many, gamma = class_count(y) > 2, sharpness / (x.var(axis=0).sum() + 1e-12)
    rows = np.union1d(some_rows(len(y), 7000 if many else 12_000), np.unique(y, return_index=True)[1])
    models = [ManyClassKernel(c, gamma) if many else SVC(C=c, gamma=gamma, cache_size=400) for c in strengths]
    return best_classifier(models, x[rows], y[rows], x_test)


def kernel_model(x: Array, y: Array, x_test: Array) -> Array:
    """Learns how much each column matters, then fits on the columns scaled by that."""
    classes = class_count(y)
    scale, noise = fit_relevance(x, np.eye(classes)[y] if classes else y[:, None])
    if classes:
        return support_vectors(x * scale, y, x_test * scale, (0.5, 2, 8, 32))
    return gaussian_process(x * scale, y, x_test * scale, noise)
