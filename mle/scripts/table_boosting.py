"""Gradient-boosted trees on a table's columns."""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from mle.scripts.parts.boosting import as_tree_numbers, boost
from mle.scripts.parts.columns import table_features, with_label_means, with_pairs
from mle.scripts.parts.contract import SEED, Array, read_train_and_test, submit

LEAVES = 16
COLUMN_SHARE = 0.6
RANDOM_CUTS = False
PAIRS = False


def main() -> None:
    train, test = read_train_and_test()
    columns = table_features(train, test)

    def learn(y: Array, seconds: float) -> Array:
        features = with_label_means(columns, y)
        if PAIRS:
            probe = ExtraTreesRegressor(30, min_samples_leaf=5, max_features=0.5, random_state=SEED)
            probe.fit(as_tree_numbers(features)[: len(y)][:20_000], y[:20_000])
            features = with_pairs(features, list(features.columns[np.argsort(-probe.feature_importances_)]))
        x = as_tree_numbers(features)
        return boost(
            x[: len(y)],
            y,
            x[len(y) :],
            seconds,
            categories=[place for place, kind in enumerate(features.dtypes) if kind == "category"],
            num_leaves=LEAVES * (4 if len(y) > 30_000 else 1),
            feature_fraction=COLUMN_SHARE if x.shape[1] > 4 else 1.0,
            extra_trees=RANDOM_CUTS,
            lambda_l2=2.0,
        )

    submit(train, test, learn)


if __name__ == "__main__":
    main()
