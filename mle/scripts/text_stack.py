"""Many n-gram classifiers and language models, whose held-out scores a second level learns to combine."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC

from mle.scripts.parts.boosting import boost
from mle.scripts.parts.contract import PREPARED, SEED, Array, class_count, places_of, read_train_and_test, run, submit
from mle.scripts.parts.language_model import LanguageModels, index_ngrams
from mle.scripts.parts.linear import class_scores, inner_folds
from mle.scripts.parts.ngrams import WORD, count_ngrams, texts_of, tfidf

INNER_FOLDS = 5
COMMON_WORDS = 250
Scorer = Callable[[Array, Array, Array, int], Array]


def skeletons(sentences: list[list[str]]) -> list[list[str]]:
    """Keeps the common words, and of the others only the case and ending: the style without the subject."""
    common = dict(Counter(word.lower() for words in sentences for word in words).most_common(COMMON_WORDS))
    return [
        [word if word.lower() in common else "X_" if word[0].isupper() else f"_{word[-2:]}" for word in words]
        for words in sentences
    ]


def style(text: str, words: list[str]) -> list[float]:
    count = len(words) or 1
    marks = [text.count(mark) / count for mark in ",;:.\"'?!"]
    shapes = [sum(map(test, words)) / count for test in (str.istitle, str.isupper, str.isdigit)]
    return [np.log(len(text)), np.log(count), len(text) / count, len(set(words)) / count, *marks, *shapes]


def prepare(rows: pd.DataFrame) -> None:
    texts = texts_of(rows)
    sentences = [re.findall(WORD, text) for text in texts]
    lowered, shapes = [[word.lower() for word in words] for words in sentences], skeletons(sentences)
    views = {
        "words": count_ngrams(texts, "word", 1),
        "phrases": count_ngrams(texts, "word", 3),
        "characters": count_ngrams(texts, "char", 5, lowercase=False),
        "skeleton": count_ngrams([" ".join(words) for words in shapes], "word", 3, lowercase=False),
    }
    for name, counts in views.items():
        sparse.save_npz(PREPARED / f"{name}.npz", tfidf(counts), compressed=False)
    sequences: dict[str, Any] = {
        "letters": (texts, 6),
        "spelling": (texts, 4),
        "words": (lowered, 2),
        "shapes": (shapes, 3),
    }
    for name, (documents, order) in sequences.items():
        np.savez(PREPARED / f"model of {name}.npz", allow_pickle=False, **index_ngrams(documents, order))
    np.save(PREPARED / "style.npy", [style(text, words) for text, words in zip(texts, sentences, strict=True)])


def classifier(model: Any, x: sparse.csr_matrix, fit: Array, y: Array, rows: Array, classes: int) -> Array:
    return class_scores(model.fit(x[fit], y), x[rows], classes)


def bayes_weighted_machine(x: sparse.csr_matrix, fit: Array, y: Array, rows: Array, classes: int) -> Array:
    """A support vector machine on features scaled by how unevenly the classes use them."""
    chances = MultinomialNB(alpha=0.1).fit(x[fit], y).feature_log_prob_
    scaled = x.copy()
    scaled.data *= np.ptp(chances, axis=0)[x.indices]
    return classifier(LinearSVC(C=0.5, dual=True, tol=0.1, random_state=SEED), normalize(scaled), fit, y, rows, classes)


def first_level() -> list[Scorer]:
    words, phrases, characters, skeleton = (
        sparse.csr_matrix(sparse.load_npz(PREPARED / f"{name}.npz"))
        for name in ("words", "phrases", "characters", "skeleton")
    )
    machine = LinearSVC(C=0.3, dual=True, tol=0.1, random_state=SEED)
    return [
        *(partial(classifier, MultinomialNB(alpha=0.02), x) for x in (words, phrases, characters, skeleton)),
        partial(classifier, MultinomialNB(alpha=0.1), words.sign()),
        partial(classifier, machine, sparse.hstack([phrases, characters, 0.6 * skeleton], format="csr")),
        partial(classifier, machine, skeleton),
        *(partial(bayes_weighted_machine, x) for x in (words, phrases, characters)),
        *(LanguageModels(dict(np.load(path)), 0.85).scores for path in sorted(PREPARED.glob("model of *"))),
    ]


def main() -> None:
    train, test = read_train_and_test()
    known, wanted = places_of(train), places_of(test)
    scorers, styles = first_level(), np.load(PREPARED / "style.npy")

    def learn(y: Array, seconds: float) -> Array:
        classes, folds = class_count(y), inner_folds(y, INNER_FOLDS)

        def opinions(fit: Array, rows: Array) -> Array:
            scores = [scorer(known[fit], y[fit], rows, classes) for scorer in scorers]
            margins = np.hstack([each - each.mean(axis=1, keepdims=True) for each in scores])
            return np.hstack([margins, styles[rows]])

        # Each inner model scores its held-out rows, from which the second level learns, and the test rows.
        scored = [np.split(opinions(fit, np.append(known[held], wanted)), [len(held)]) for fit, held in folds]
        x, held_y = np.vstack([held for held, _ in scored]), np.concatenate([y[held] for _, held in folds])
        x_test = opinions(np.arange(len(y)), wanted)
        scaler = StandardScaler().fit(x)

        def widened(x: Array) -> Array:
            """A long text's margins are wider, so they are also given for its length."""
            z = scaler.transform(x)
            return np.hstack([z, np.tanh(z), z * z[:, [-styles.shape[1]]] / 2])

        linear = LogisticRegression(C=min(0.1, len(x) / 50_000), max_iter=300).fit(widened(x), held_y)

        def with_verdict(x: Array) -> Array:
            return np.hstack([x, class_scores(linear, widened(x), classes)])

        trees = boost(
            with_verdict(x), held_y, with_verdict(x_test), seconds / 4, num_leaves=8, feature_fraction=0.3, max_bin=63
        )
        return np.asarray(0.6 * linear.predict_proba(widened(x_test)) + 0.4 * trees)

    submit(train, test, learn)


if __name__ == "__main__":
    run(prepare, main)
