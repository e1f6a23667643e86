"""Colours, textures, edges and a learned dictionary of small patches, then a support vector machine."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter
from sklearn.cluster import MiniBatchKMeans

from mle.scripts.parts.contract import SEED, Array, run
from mle.scripts.parts.images import image_batches
from mle.scripts.parts.vectors import learn_from_vectors, save_vectors

SIDE = 32
PATCH = 5
WORDS = 256
CELLS = 2
COLOURS = 64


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


def textures(images: Array) -> Array:
    """For each scale of detail and each colour axis: its strength, lopsidedness, spikiness and tie to another axis."""
    statistics, finer = [], images
    for radius in (0.7, 1.4, 2.8, 5.6):
        coarser = gaussian_filter(images, (0, radius, radius, 0))
        detail, finer = (finer - coarser).reshape(len(images), -1, 3), coarser
        strength = detail.std(axis=1) + 1e-4
        unit = detail / strength[:, None]
        moments = (unit * unit * unit, np.abs(unit), unit * np.roll(unit, 1, axis=2))
        statistics += [np.log(strength), *(moment.mean(axis=1) for moment in moments)]
    return np.hstack(statistics)


def whitening(examples: Array, floor: float) -> Array:
    variances, axes = np.linalg.eigh(np.cov(examples.T))
    return np.asarray(axes / np.sqrt(variances + floor), dtype=np.float32)


def dictionary(examples: Array, size: int) -> Array:
    return np.asarray(MiniBatchKMeans(size, n_init=1, max_iter=10, random_state=SEED).fit(examples).cluster_centers_)


def patches_of(images: Array) -> Array:
    windows = sliding_window_view(images, (PATCH, PATCH), axis=(1, 2))
    patches = windows.reshape(*windows.shape[:3], -1)
    patches = patches - patches.mean(axis=3, keepdims=True)
    return np.asarray(patches / np.sqrt((patches**2).mean(axis=3, keepdims=True) + 2e-4))


def prepare(rows: pd.DataFrame) -> None:
    some = next(image_batches(rows.sample(min(len(rows), 400), random_state=SEED), SIDE, 400)) / np.float32(255)
    patches, pixels = patches_of(some).reshape(-1, 3 * PATCH**2)[::7], some.reshape(-1, 3)[::11]
    patch_axes, colour_axes = whitening(patches, 0.1), whitening(pixels, 1e-5)
    shapes, palette = dictionary(patches @ patch_axes, WORDS), dictionary(pixels @ colour_axes, COLOURS)
    filters = patch_axes @ (shapes / (np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-6)).T
    vectors = []
    for batch in image_batches(rows, SIDE, 32):
        images = batch / np.float32(255)
        responses, colours = np.maximum(patches_of(images) @ filters - 0.5, 0), images @ colour_axes
        nearest = (colours @ palette.T - (palette**2).sum(axis=1) / 2).argmax(axis=3)
        shares = np.hstack([pooled(responses, CELLS), pooled(np.eye(COLOURS, dtype=np.float32)[nearest], 1)])
        vectors.append(np.hstack([np.sqrt(shares), textures(colours), colours_and_edges(images)]))
    save_vectors(np.vstack(vectors))


if __name__ == "__main__":
    run(prepare, learn_from_vectors)
