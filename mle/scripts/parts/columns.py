"""Features from a table's columns, whatever they hold."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import KFold

from mle.scripts.parts.contract import SEED, TASK, Array, class_count

Features = Iterator[tuple[str, pd.Series]]
MANY_CATEGORIES = 30


def date_features(name: str, when: pd.Series) -> Features:
    yield f"{name} in days", (when - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    for part in ("year", "month", "day_of_year", "day_of_week", "hour", "minute"):
        yield f"{name} {part}", getattr(when.dt, part)


def prose_features(name: str, texts: pd.Series) -> Features:
    texts = texts.fillna("").astype(str)
    yield f"{name} length", texts.str.len()
    words = TfidfVectorizer(max_features=30_000, sublinear_tf=True, token_pattern=r"\w+|[^\w\s]|^$").fit_transform(
        texts
    )
    topics = TruncatedSVD(32, random_state=SEED).fit_transform(words) if words.shape[1] > 32 else words.toarray()
    for number, topic in enumerate(topics.T):
        yield f"{name} topic {number}", pd.Series(topic)


def category_features(name: str, values: pd.Series) -> Features:
    numbers = pd.to_numeric(values, errors="coerce")
    counts = values.map(values.value_counts())
    if numbers.count() >= 0.95 * values.count():
        yield name, numbers
    elif counts.mean() > 1.5:
        yield name, values.astype("category")
    if values.nunique() > MANY_CATEGORIES:
        yield f"{name} count", counts


def code_features(name: str, values: pd.Series) -> Features:
    """A value such as "B/12/left" or "Smith, Dr. Ann" is several facts in one cell."""
    # Text is slow to take apart, so each distinct value is taken apart once.
    codes, cells = pd.factorize(values, use_na_sentinel=False)
    distinct, some = pd.Series(cells, dtype=object), values.dropna().head(20_000)

    def by_row(facts: pd.Series) -> pd.Series:
        return facts.take(codes).set_axis(values.index)

    for separator in "/_-|:. ":
        counts = some.str.count(re.escape(separator))
        usual = int(counts.median())
        if 1 <= usual <= 4 and (counts == usual).mean() > 0.9:
            for place, part in distinct.str.split(separator, n=usual, expand=True).items():
                yield from category_features(f"{name} part {place}", by_row(part))
            return
    yield f"{name} length", by_row(distinct.str.len())
    yield from category_features(f"{name} initial", by_row(distinct.str[0]))
    yield from category_features(f"{name} first word", by_row(distinct.str.split().str[0]))
    words = CountVectorizer(binary=True, max_features=12, token_pattern=r"[^\W\d]+|^").fit(
        values.head(20_000).fillna("")
    )
    for number, has_word in enumerate(words.transform(distinct.fillna("")).toarray()[codes].T):
        if has_word.mean() > 0.01:
            yield f"{name} word {number}", pd.Series(has_word)


def column_features(name: str, values: pd.Series) -> Features:
    if name in TASK["text_columns"]:
        yield from prose_features(name, values)
    elif pd.api.types.is_numeric_dtype(values):
        yield name, values.astype(float).replace([np.inf, -np.inf], np.nan)
    elif name in TASK["date_columns"]:
        yield from date_features(name, pd.to_datetime(values, errors="coerce", format="mixed", utc=True))
    elif values.count():
        values = values.astype("string")
        yield from category_features(name, values.astype(object).where(values.notna(), None))
        if values.nunique() > MANY_CATEGORIES:
            yield from code_features(name, values.astype(object).where(values.notna(), None))


def row_features(table: pd.DataFrame) -> Features:
    yield "missing values", table.isna().sum(axis=1)
    numbers = table.select_dtypes("number")
    # Amounts, such as what was spent on each thing: never negative, often 0. Their total says more than any one.
    amounts = numbers.loc[:, (numbers.min() == 0) & ((numbers == 0).mean() > 0.2) & (numbers.nunique() > 20)]
    if amounts.shape[1] > 1:
        yield "total of amounts", amounts.sum(axis=1)
        yield "amounts above 0", (amounts > 0).sum(axis=1)


def table_features(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """Numbers and categories for the training rows and then the test rows. No label is used."""
    table = pd.concat([train, test], ignore_index=True)[TASK["features"]]
    features = dict(row_features(table))
    for name, values in table.items():
        features |= column_features(name, values)
    varying = {
        name: values if values.dtype == "category" else values.astype(float)
        for name, values in features.items()
        if values.iloc[: len(train)].nunique(dropna=False) > 1
    }
    if not varying:
        raise ValueError("no column varies, so there is nothing to learn from")
    return pd.DataFrame(varying)


def with_label_means(features: pd.DataFrame, y: Array) -> pd.DataFrame:
    """Replaces each column of many categories by their smoothed mean labels, never counting a row's own label."""
    classes, known = class_count(y), len(y)
    labels = np.eye(classes)[y][:, np.argsort(-np.bincount(y))[: min(classes - 1, 8)]] if classes else y[:, None]
    splits = [*KFold(5, shuffle=True, random_state=SEED).split(y), (np.arange(known), np.arange(known, len(features)))]
    result = {}
    for name, values in features.items():
        if values.dtype != "category" or values.nunique() <= MANY_CATEGORIES:
            result[name] = values
            continue
        codes = values.cat.codes.to_numpy(int) + 1
        # Groups that the test rows do not share would be trusted in training and be missing afterwards.
        if np.isin(codes[known:], codes[:known]).mean() < 0.1 and features.shape[1] > 1:
            continue
        for number, label in enumerate(labels.T):
            means = np.empty(len(codes))
            for fit, rest in splits:
                sums = np.bincount(codes[fit], label[fit] - label[fit].mean(), codes.max() + 1)
                means[rest] = (sums / (np.bincount(codes[fit], minlength=len(sums)) + 5))[codes[rest]]
            result[f"{name} mean label {number}"] = means
    return pd.DataFrame(result)


def with_pairs(features: pd.DataFrame, best_first: list[str]) -> pd.DataFrame:
    """Adds the products, ratios and sums of the most useful numbers, which trees can only approach in steps."""
    numbers = [name for name in best_first if features[name].dtype != "category" and features[name].nunique() > 5]
    pairs = {}
    for a, b in combinations(numbers[:7], 2):
        pairs[f"{a} * {b}"] = features[a] * features[b]
        pairs[f"{a} / {b}"] = features[a] / features[b].replace(0, np.nan)
        pairs[f"{a} + {b}"] = features[a] + features[b]
    return pd.concat([features, pd.DataFrame(pairs, index=features.index)], axis=1)


def as_standard_numbers(features: pd.DataFrame) -> Array:
    """For models that need every column filled and on one scale."""
    columns = []
    for _, values in features.items():
        if values.dtype == "category":
            counts = values.value_counts()
            columns += [values == value for value in counts.index[counts >= min(5, counts.max())]]
            continue
        if values.isna().mean() > 0.01:
            columns.append(values.isna())
        values = values.fillna(values.median())
        if values.min() >= 0 and values.skew() > 1:
            values = np.log1p(values / values[values > 0].quantile(0.25))
        columns.append(((values - values.mean()) / (values.std() or 1)).clip(-5, 5))
    return np.column_stack(columns).astype(float)
