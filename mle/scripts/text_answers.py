"""For answers that are free text: copy a column, recall its answer, or take that of the most similar row."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics import pairwise_distances_argmin

from mle.scripts.parts.contract import SEED, TASK, read_train_and_test

TARGET = TASK["targets"][0]["name"]
Method = Callable[[pd.DataFrame, pd.DataFrame], list[str]]


def recall_or_copy(column: str, train: pd.DataFrame, test: pd.DataFrame) -> list[str]:
    commonest = train[[column, TARGET]].value_counts().reset_index().drop_duplicates(column).set_index(column)[TARGET]
    return list(test[column].map(commonest).fillna(test[column]))


def most_similar(train: pd.DataFrame, test: pd.DataFrame) -> list[str]:
    train, grams = train.iloc[:30_000], HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4))
    known, wanted = (grams.transform(rows[TASK["features"]].agg(" ".join, axis=1)) for rows in (train, test))
    return list(train[TARGET].iloc[pairwise_distances_argmin(wanted, known, metric="cosine")])


def main() -> None:
    train, test = read_train_and_test(verbatim=[*TASK["features"], TARGET])
    held = train.sample(min(len(train) // 5 + 1, 500), random_state=SEED)

    def likeness(method: Method) -> float:
        answers = zip(method(train.drop(held.index), held), held[TARGET], strict=True)
        return float(np.mean([SequenceMatcher(None, said, truth).ratio() for said, truth in answers]))

    methods: list[Method] = [*(partial(recall_or_copy, column) for column in TASK["features"]), most_similar]
    answers = max(methods, key=likeness)(train, test)
    pd.DataFrame({TASK["id"]: test[TASK["id"]], TARGET: answers}).to_csv("submission.csv", index=False)


if __name__ == "__main__":
    main()
