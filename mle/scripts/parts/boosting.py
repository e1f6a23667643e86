"""Gradient boosting that finds its own number of trees."""

import time
from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from mle.scripts.parts.contract import SEED, TASK, THREADS, Array, class_count


def stop_after(seconds: float) -> Callable[[Any], None]:
    deadline = time.monotonic() + seconds

    def check(state: Any) -> None:
        if time.monotonic() > deadline:
            raise lightgbm.callback.EarlyStopException(state.iteration, state.evaluation_result_list)

    return check


def as_tree_numbers(features: pd.DataFrame) -> Array:
    codes = {name: values.cat.codes for name, values in features.items() if values.dtype == "category"}
    return np.asarray(pd.DataFrame({**dict(features.items()), **codes}), dtype=np.float32)


def boost(x: Array, y: Array, x_test: Array, seconds: float, categories: Any = "auto", **settings: Any) -> Array:
    """Counts the trees that help on rows held out of `x`, then fits that many on all of it."""
    classes = class_count(y)
    if classes:
        objective = {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
    else:
        objective = {"objective": "l1" if TASK["absolute_error"] else "l2"}
    work = x.size * (classes if classes > 2 else 1)
    settings = {
        "learning_rate": 0.1 if work > 5e6 or len(y) < 300 else 0.04,
        "min_data_in_leaf": int(np.clip(len(y) // 100, 3, 20)),
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "cat_smooth": 20,
        "min_data_per_group": 20,
        "num_threads": THREADS,
        "seed": SEED,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
        **objective,
        **settings,
    }
    data = lightgbm.Dataset(x, y, categorical_feature=categories, params=settings, free_raw_data=False)
    folds = list(KFold(5, shuffle=True, random_state=SEED).split(x))[: 1 if len(y) > 10_000 else 3]
    if TASK["in_time_order"]:
        folds = [tuple(np.split(np.arange(len(y)), [len(y) * 4 // 5]))]
    stops = [lightgbm.early_stopping(50, verbose=False), stop_after(seconds * 0.5)]
    curve = next(iter(lightgbm.cv(settings, data, 4000, folds=folds, callbacks=stops).values()))
    model = lightgbm.train(settings, data, int(1.15 * np.argmin(curve)) + 1, callbacks=[stop_after(seconds * 0.45)])
    predicted = np.asarray(model.predict(x_test))
    return np.column_stack([1 - predicted, predicted]) if classes == 2 else predicted
