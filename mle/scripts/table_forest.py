"""Extremely randomised trees on a table's columns."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from mle.scripts.parts.columns import as_standard_numbers, table_features, with_label_means
from mle.scripts.parts.contract import SEED, THREADS, Array, class_count, read_train_and_test, submit

LEAF_ROWS = 3
COLUMN_SHARE = 0.5


def main() -> None:
    train, test = read_train_and_test()
    columns = table_features(train, test)

    def learn(y: Array, seconds: float) -> Array:
        x = as_standard_numbers(with_label_means(columns, y))
        forest = (ExtraTreesClassifier if class_count(y) else ExtraTreesRegressor)(
            n_estimators=300 if x.size < 1e6 else 100,
            min_samples_leaf=LEAF_ROWS,
            max_features=COLUMN_SHARE if x.shape[1] < 400 else "sqrt",
            bootstrap=len(y) > 50_000,
            max_samples=50_000 if len(y) > 50_000 else None,
            n_jobs=THREADS,
            random_state=SEED,
        ).fit(x[: len(y)], y)
        return np.asarray((forest.predict_proba if class_count(y) else forest.predict)(x[len(y) :]))

    submit(train, test, learn)


if __name__ == "__main__":
    main()
