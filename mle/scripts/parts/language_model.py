"""N-gram language models with Kneser-Ney smoothing, in arrays."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from mle.scripts.parts.contract import Array


def index_ngrams(documents: Sequence[Sequence[str]], order: int) -> dict[str, Array]:
    """Numbers every n-gram up to `order`, and notes for each its context and its shorter form."""
    padded = [[*["<s>"] * order, *document, "</s>"] for document in documents]
    symbols, names = pd.factorize(np.array(list(chain.from_iterable(padded)), dtype=object))
    index, grams = {"symbols": np.array(len(names))}, np.zeros(len(symbols), dtype=np.int64)
    for length in range(1, order + 1):
        before = np.roll(grams, 1)
        _, first, longer = np.unique(before * len(names) + symbols, return_index=True, return_inverse=True)
        index[f"context {length}"], index[f"shorter {length}"] = before[first], grams[first]
        grams = longer
    owners = np.repeat(np.arange(len(padded)), [len(document) for document in padded])
    counts = sparse.csr_matrix(((symbols != 0).astype(np.float32), (owners, grams)))
    counts.eliminate_zeros()
    return index | {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr}


class LanguageModels:
    def __init__(self, index: dict[str, Array], discount: float) -> None:
        lengths = range(1, 1 + sum(key.startswith("context") for key in index))
        self.levels = [(index[f"context {length}"], index[f"shorter {length}"]) for length in lengths]
        shape = (len(index["indptr"]) - 1, len(self.levels[-1][0]))
        self.counts = sparse.csr_matrix((index["data"], index["indices"], index["indptr"]), shape=shape)
        self.symbols, self.discount = int(index["symbols"]), discount

    def log_chances(self, documents: Array) -> Array:
        """Of each longest n-gram's last symbol, by the model of these documents."""
        counts = [np.asarray(self.counts[documents].sum(axis=0), dtype=float).ravel()]
        for level in range(len(self.levels) - 1, 0, -1):
            # A shorter n-gram counts once for each different symbol that it follows.
            counts.insert(0, np.bincount(self.levels[level][1], counts[0] > 0, len(self.levels[level - 1][0])))
        chances = np.array([1 / self.symbols])
        for count, (context, shorter) in zip(counts, self.levels, strict=True):
            taken = self.discount * np.minimum(count, 1) + 0.5 * self.discount * (count > 1)
            total, spare = np.bincount(context, count) + 1e-9, np.bincount(context, taken) + 1e-9
            chances = (count - taken + spare[context] * chances[shorter]) / total[context]
        return np.asarray(np.log(chances))

    def scores(self, fit: Array, y: Array, rows: Array, classes: int) -> Array:
        """The log likelihood of each of `rows` under each class's model."""
        models = np.column_stack([self.log_chances(fit[y == label]) for label in range(classes)])
        return np.asarray(self.counts[rows] @ models)
