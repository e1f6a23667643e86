"""A Gaussian process, or for classes a support vector machine, that learns how much each column matters."""

from mle.scripts.parts.columns import as_standard_numbers, table_features, with_label_means
from mle.scripts.parts.contract import Array, read_train_and_test, submit
from mle.scripts.parts.kernels import kernel_model


def main() -> None:
    train, test = read_train_and_test()
    columns = table_features(train, test)

    def learn(y: Array, seconds: float) -> Array:
        x = as_standard_numbers(with_label_means(columns, y))
        return kernel_model(x[: len(y)], y, x[len(y) :])

    submit(train, test, learn)


if __name__ == "__main__":
    main()
