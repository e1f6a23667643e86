"""A linear model on the TF-IDF weights of word and character sequences."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from mle.scripts.parts.contract import PREPARED, SEED, Array, class_count, places_of, read_train_and_test, run, submit
from mle.scripts.parts.linear import best_classifier, inner_folds
from mle.scripts.parts.ngrams import count_ngrams, texts_of, tfidf

LONGEST_WORDS = 2
LONGEST_CHARACTERS = 4


def prepare(rows: pd.DataFrame) -> None:
    texts = texts_of(rows)
    views = [tfidf(count_ngrams(texts, "word", LONGEST_WORDS))]
    if sum(map(len, texts)) < 20e6:
        views.append(tfidf(count_ngrams(texts, "char_wb", LONGEST_CHARACTERS)))
    sparse.save_npz(PREPARED / "weights.npz", sparse.hstack(views, format="csr"), compressed=False)


def main() -> None:
    train, test = read_train_and_test()
    weights = sparse.csr_matrix(sparse.load_npz(PREPARED / "weights.npz"))
    x, x_test = weights[places_of(train)], weights[places_of(test)]

    def learn(y: Array, seconds: float) -> Array:
        if class_count(y):
            models = [LinearSVC(C=c, dual=True, tol=0.05, random_state=SEED) for c in (0.1, 0.3, 1)]
            return best_classifier(models, x, y, x_test)
        fit, held = inner_folds(y, 5)[0]
        alpha = max((0.5, 2, 8), key=lambda alpha: Ridge(alpha).fit(x[fit], y[fit]).score(x[held], y[held]))
        return np.asarray(Ridge(alpha).fit(x, y).predict(x_test))

    submit(train, test, learn)


if __name__ == "__main__":
    run(prepare, main)
