"""Learning from one vector a row, such as an embedding."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from mle.scripts.parts.contract import PREPARED, SEED, Array, class_count, places_of, read_train_and_test, submit
from mle.scripts.parts.kernels import gaussian_process, support_vectors
from mle.scripts.parts.linear import linear_model


def save_vectors(vectors: Array) -> None:
    vectors = StandardScaler().fit_transform(np.nan_to_num(vectors.astype(np.float32)))
    vectors = PCA(min(384, *vectors.shape), random_state=SEED).fit_transform(vectors)
    # Half-way to whitening: many features that say the same thing should not drown a few that say something else.
    np.save(PREPARED / "vectors.npy", vectors / np.sqrt(vectors.std(axis=0) + 1e-3))


def learn_from_vectors() -> None:
    train, test = read_train_and_test()
    vectors = np.load(PREPARED / "vectors.npy").astype(float)
    x, x_test = vectors[places_of(train)], vectors[places_of(test)]

    def learn(y: Array, seconds: float) -> Array:
        linear = linear_model(x, y, x_test)
        if len(y) > 20_000:
            return linear
        if class_count(y):
            return np.asarray(0.25 * linear + 0.75 * support_vectors(x, y, x_test, (5, 20), sharpness=0.5))
        scale = np.sqrt(x.var(axis=0).sum()) + 1e-12
        return np.asarray((linear + gaussian_process(x / scale, y, x_test / scale, noise=0.1)) / 2)

    submit(train, test, learn)
