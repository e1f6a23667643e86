"""A sum of one step function for each column, fitted to a sample. It is quick, so a large table gets some result."""

import numpy as np
import pandas as pd

from mle.scripts.parts.contract import TASK, Array, class_count, read_train_and_test, submit

MOST_ROWS = 20_000
STEPS = 16


def steps_of(known: pd.Series, wanted: pd.Series) -> tuple[Array, Array]:
    """Each row's range of numbers, or its category, counted from 0."""
    if pd.api.types.is_numeric_dtype(known) and pd.api.types.is_numeric_dtype(wanted):
        edges = np.unique(known.astype(float).quantile(np.linspace(0, 1, STEPS + 1), interpolation="lower"))
        ours, theirs = (np.where(v.isna(), 0, 1 + np.searchsorted(edges[:-1], v)) for v in (known, wanted))
        return ours, theirs
    common = known.value_counts().index[: 20 * STEPS]
    return common.get_indexer(known) + 1, common.get_indexer(wanted) + 1


def main() -> None:
    train, test = read_train_and_test()
    train = train.tail(MOST_ROWS)  # rows come shuffled, or else with the latest last
    columns = [steps_of(train[name], test[name]) for name in TASK["features"]]

    def learn(y: Array, seconds: float) -> Array:
        labels = np.eye(class_count(y))[y] if class_count(y) else y[:, None]
        rest, predicted = labels - labels.mean(axis=0), np.tile(labels.mean(axis=0), (len(test), 1))
        for known, wanted in columns * 2:
            counts = np.bincount(known, minlength=wanted.max() + 1)
            effects = np.column_stack([np.bincount(known, each, len(counts)) / (counts + 30) for each in rest.T])
            rest -= effects[known]
            predicted += effects[wanted]
        if class_count(y):
            return np.asarray(predicted.clip(0.01 / class_count(y), 0.99))
        return np.asarray(predicted[:, 0].clip(y.min(), y.max()))

    submit(train, test, learn)


if __name__ == "__main__":
    main()
