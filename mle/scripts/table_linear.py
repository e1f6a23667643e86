"""A regularised linear model, with a smooth curve for each number."""

import numpy as np
from sklearn.preprocessing import SplineTransformer

from mle.scripts.parts.columns import as_standard_numbers, table_features, with_label_means
from mle.scripts.parts.contract import Array, read_train_and_test, submit
from mle.scripts.parts.linear import linear_model

KNOTS = 4


def main() -> None:
    train, test = read_train_and_test()
    columns = table_features(train, test)

    def learn(y: Array, seconds: float) -> Array:
        x = as_standard_numbers(with_label_means(columns, y))
        curved = [len(np.unique(column[:5000])) > 2 * KNOTS for column in x.T]
        if any(curved) and len(x) * sum(curved) < 5e6:
            splines = SplineTransformer(n_knots=KNOTS).fit(x[: len(y), curved])
            x = np.hstack([x, 2 * splines.transform(x[:, curved])])
        return linear_model(x[: len(y)], y, x[len(y) :])

    submit(train, test, learn)


if __name__ == "__main__":
    main()
