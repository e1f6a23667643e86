"""Colours, edges and a learned dictionary of small patches, then a support vector machine. Needs no weights."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.cluster import MiniBatchKMeans

from mle.scripts.parts.contract import SEED, Array, run
from mle.scripts.parts.images import image_batches
from mle.scripts.parts.vectors import learn_from_vectors, save_vectors

SIDE = 32
PATCH = 5
WORDS = 256
CELLS = 2


def pooled(maps: Array, cells: int) -> Array:
    """The means over a grid of cells, for maps of (image, row, column, channel)."""
    size = maps.shape[1] // cells
    grid = maps[:, : size * cells, : size * cells].reshape(len(maps), cells, size, cells, size, -1)
    return np.asarray(grid.mean(axis=(2, 4)).reshape(len(maps), -1))


def colours_and_edges(images: Array) -> Array:
    down, across = np.gradient(images.mean(axis=3), axis=(1, 2))
    direction = (np.arctan2(down, across) % np.pi / np.pi * 8).astype(int) % 8
    edges = np.hypot(down, across)[..., None] * np.eye(8, dtype=np.float32)[direction]
    channels = np.concatenate([images, images - np.roll(images, 1, axis=3)], axis=3).reshape(len(images), -1, 6)
    spread = np.quantile(channels, [0.05, 0.25, 0.5, 0.75, 0.95], axis=1)
    return np.hstack([np.sqrt(pooled(edges, 4)), np.sqrt(pooled(edges, 1)), pooled(images, 3), *spread])


def patches_of(images: Array) -> Array:
    windows = sliding_window_view(images, (PATCH, PATCH), axis=(1, 2))
    patches = windows.reshape(*windows.shape[:3], -1)
    patches = patches - patches.mean(axis=3, keepdims=True)
    return np.asarray(patches / np.sqrt((patches**2).mean(axis=3, keepdims=True) + 2e-4))


def prepare(rows: pd.DataFrame) -> None:
    some = next(image_batches(rows.sample(min(len(rows), 400), random_state=SEED), SIDE, 400)) / np.float32(255)
    examples = patches_of(some).reshape(-1, 3 * PATCH**2)[::7]
    variances, axes = np.linalg.eigh(np.cov(examples.T))
    whiten = (axes / np.sqrt(variances + 0.1) @ axes.T).astype(np.float32)
    centres = MiniBatchKMeans(WORDS, n_init=1, max_iter=10, random_state=SEED).fit(examples @ whiten).cluster_centers_
    filters = whiten @ (centres / (np.linalg.norm(centres, axis=1, keepdims=True) + 1e-6)).T
    vectors = []
    for batch in image_batches(rows, SIDE, 32):
        images = batch / np.float32(255)
        responses = np.maximum(patches_of(images) @ filters - 0.5, 0)
        vectors.append(np.hstack([np.sqrt(pooled(responses, CELLS)), colours_and_edges(images)]))
    save_vectors(np.vstack(vectors))


if __name__ == "__main__":
    run(prepare, learn_from_vectors)
