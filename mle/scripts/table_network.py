"""The mean of a few small neural networks on a table's columns."""

import time

import numpy as np
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier, MLPRegressor

from mle.scripts.parts.columns import as_standard_numbers, table_features, with_label_means
from mle.scripts.parts.contract import SEED, Array, class_count, read_train_and_test, submit

LAYERS = (128, 64)
NETWORKS = 5
WEIGHT_DECAY = 0.03


def one_network(x: Array, y: Array, x_test: Array, seed: int, deadline: float) -> Array:
    """The mean prediction of the three epochs that did best on a held-out tenth of the rows."""
    classes = np.arange(class_count(y))
    held, fit = np.split(np.random.default_rng(seed).permutation(len(y)), [max(2, len(y) // 10)])
    network = (MLPClassifier if classes.size else MLPRegressor)(
        hidden_layer_sizes=LAYERS,
        alpha=WEIGHT_DECAY,
        batch_size=min(len(fit), 64 if len(y) < 5000 else 128),
        learning_rate_init=0.002,
        random_state=np.random.RandomState(seed),
    )
    best: list[tuple[float, int, Array]] = []
    for epoch in range(200):
        if classes.size:
            predict = network.partial_fit(x[fit], y[fit], classes=classes).predict_proba
            loss = log_loss(y[held], predict(x[held]), labels=classes)
        else:
            predict = network.partial_fit(x[fit], y[fit]).predict
            loss = np.mean((predict(x[held]) - y[held]) ** 2)
        if len(best) < 3 or loss < best[-1][0]:
            best = sorted([*best, (loss, epoch, predict(x_test))])[:3]
        if epoch > 1.3 * best[0][1] + 10 or time.monotonic() > deadline:
            break
    return np.asarray(np.mean([predicted for _, _, predicted in best], axis=0))


def main() -> None:
    train, test = read_train_and_test()
    columns = table_features(train, test)

    def learn(y: Array, seconds: float) -> Array:
        deadline = time.monotonic() + seconds
        x = as_standard_numbers(with_label_means(columns, y)).astype(np.float32)
        centre, spread = (0, 1) if class_count(y) else (y.mean(), y.std() or 1.0)
        scaled = y if class_count(y) else ((y - centre) / spread).astype(np.float32)
        predictions: list[Array] = []
        while len(predictions) < NETWORKS and (not predictions or time.monotonic() < deadline - seconds / 3):
            predictions.append(one_network(x[: len(y)], scaled, x[len(y) :], SEED + len(predictions), deadline))
        return np.asarray(np.mean(predictions, axis=0) * spread + centre)

    submit(train, test, learn)


if __name__ == "__main__":
    main()
