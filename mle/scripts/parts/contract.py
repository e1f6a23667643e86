"""Reading the input folder and writing the predictions."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Array = np.ndarray[Any, Any]
INPUT = Path("input")
TASK = json.loads((INPUT / "task.json").read_text(encoding="utf-8"))
PREPARED = Path(TASK.get("prepared", "prepared"))
SEED, THREADS = TASK["seed"], TASK["threads"]
DEADLINE = time.monotonic() + TASK["seconds"]
# The share of the training rows to learn from.
ROW_SHARE = 1.0


def read_table(name: str, verbatim: Sequence[str] = ()) -> pd.DataFrame:
    """In the `verbatim` columns, "NA" and "007" stay as they are written."""
    as_text = [TASK["id"], *(target["name"] for target in TASK["targets"] if target["classes"]), *verbatim]
    return pd.read_csv(INPUT / name, converters=dict.fromkeys(as_text, str), low_memory=False)


def read_train_and_test(verbatim: Sequence[str] = ()) -> tuple[pd.DataFrame, pd.DataFrame]:
    train = read_table("train.csv", verbatim).sample(frac=ROW_SHARE, random_state=SEED).sort_index()
    return train.reset_index(drop=True), read_table("test.csv", verbatim)


def class_count(y: Array) -> int:
    """Classes are numbered from 0. Quantities are floats, and have none."""
    return int(y.max()) + 1 if y.dtype.kind == "i" else 0


def to_model_scale(values: Array) -> Array:
    return np.asarray(np.log(values + TASK["log_offset"]) if TASK["log_offset"] is not None else values)


def from_model_scale(values: Array) -> Array:
    return np.asarray(np.exp(values) - TASK["log_offset"] if TASK["log_offset"] is not None else values)


def submit(train: pd.DataFrame, test: pd.DataFrame, learn: Callable[[Array, float], Array]) -> None:
    """For each target, `learn(y, seconds)` gives a number for each test row, or a probability for each class."""
    predictions = {TASK["id"]: test[TASK["id"]]}
    for done, target in enumerate(TASK["targets"]):
        seconds = 0.8 * (DEADLINE - time.monotonic()) / (len(TASK["targets"]) - done)
        labels, classes, columns = train[target["name"]], target["classes"], target["columns"]
        if classes is None:
            predictions[columns[0]] = from_model_scale(learn(to_model_scale(labels.to_numpy(float)), seconds))
            continue
        seen, y = np.unique(pd.Index(classes).get_indexer(labels), return_inverse=True)
        chances = np.zeros((len(test), len(classes)))
        chances[:, seen] = learn(y, seconds) if len(seen) > 1 else 1.0
        # Two classes have one column: the probability of the second.
        predictions |= dict(zip(columns, chances[:, -len(columns) :].T, strict=True))
    pd.DataFrame(predictions).to_csv("submission.csv", index=False)


def run(prepare: Callable[[pd.DataFrame], None], main: Callable[[], None]) -> None:
    """`prepare` sees every row and no label, so its work is shared by all folds."""
    if "--prepare" in sys.argv or not PREPARED.exists():
        PREPARED.mkdir(exist_ok=True)
        rows = pd.concat([read_table("train.csv"), read_table("test.csv")], ignore_index=True)
        rows[TASK["id"]].to_json(PREPARED / "ids.json", orient="values")
        prepare(rows)
    if "--prepare" not in sys.argv:
        main()


def places_of(rows: pd.DataFrame) -> Array:
    """Where these rows stood in the table that `prepare` was given."""
    ids = json.loads((PREPARED / "ids.json").read_text(encoding="utf-8"))
    return np.asarray(pd.Index(ids).get_indexer(rows[TASK["id"]]))


def give_up_if_too_slow(started: float, share_done: float) -> None:
    """Leaves the time to other scripts, once it is plain that this one cannot finish."""
    spent = time.monotonic() - started
    if spent > 8 and started + spent / share_done > DEADLINE + 0.3 * TASK["seconds"]:
        raise TimeoutError(f"this would take about {spent / share_done:.0f} s")
