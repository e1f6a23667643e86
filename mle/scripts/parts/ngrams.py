"""Counts of the word and character sequences in each text."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer

from mle.scripts.parts.contract import TASK

WORD = r"\w+|[^\w\s]"


def texts_of(rows: pd.DataFrame) -> list[str]:
    columns = [rows[name].fillna("").astype(str) for name in TASK["text_columns"]]
    return [" | ".join(cells)[:5000] or " " for cells in zip(*columns, strict=True)]


def count_ngrams(texts: list[str], analyzer: str, longest: int, *, lowercase: bool = True) -> sparse.csr_matrix:
    """Sequences that occur in one text alone are left out: they can teach nothing about another."""
    words = {"token_pattern": WORD} if analyzer == "word" else {}
    settings = {"analyzer": analyzer, "ngram_range": (1, longest), "lowercase": lowercase, "dtype": np.float32, **words}
    if sum(map(len, texts)) > 20e6:
        counter = HashingVectorizer(n_features=2**21, alternate_sign=False, norm=None, **settings)
    else:
        counter = CountVectorizer(**settings)
    counts = counter.fit_transform(texts)
    return sparse.csr_matrix(counts[:, np.bincount(counts.indices, minlength=counts.shape[1]) > 1])


def tfidf(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    return sparse.csr_matrix(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
