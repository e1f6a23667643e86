"""`groundgraph mle run` on the public competitions, beside scikit-learn's defaults and FLAML on the same folds.

python -m benchmarks.mle [NAME...] [--minutes N] [--peers defaults flaml]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from benchmarks.harness import SHARED_DATA, own_database, show
from mle.audit import audit
from mle.metrics import Array
from mle.protocols import Options
from mle.study import Study
from mle.task import Task, read_task

COMPETITIONS = SHARED_DATA / "competitions"
# These folders have no description to read the metric from.
METRICS = {
    "bike-sharing-demand": "rmsle",
    "covid19-global-forecasting-week-2": "rmsle",
    "house-prices-advanced-regression-techniques": "rmse_log",
    "titanic": "accuracy",
}
Peer = Callable[[Study, Any, Array, float], Any]


def defaults(study: Study, x: Any, y: Array, seconds: float) -> Any:
    regression = study.task.problem == "regression"
    if study.task.kind == "text":
        return (Ridge() if regression else LogisticRegression()).fit(x, y)
    return (HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier)(random_state=0).fit(x, y)


def flaml(study: Study, x: Any, y: Array, seconds: float) -> Any:
    from flaml import AutoML

    metric = {"auc": "roc_auc", "accuracy": "accuracy", "log_loss": "log_loss"}.get(study.metric.name, "rmse")
    kind = "regression" if study.task.problem == "regression" else "classification"
    automl = AutoML(task=kind, metric=metric, time_budget=seconds, seed=0, verbose=0)
    automl.fit(x, y)
    return automl


PEERS: dict[str, Peer] = {"defaults": defaults, "flaml": flaml}


def plain_features(study: Study) -> Any:
    """What anyone would begin with: word weights, pixels, or the columns with dates in parts."""
    task = study.task
    if task.kind == "text":
        return TfidfVectorizer().fit_transform(task.train[task.text_columns[0]].fillna(""))
    if task.kind == "image":
        paths = task.train[task.media_columns[0]]
        return np.array([np.asarray(Image.open(path).convert("RGB").resize((32, 32))).ravel() for path in paths], "f4")
    columns = {}
    for name, values in task.train[list(study.safeguards.features)].items():
        if values.dtype.kind == "M":
            columns |= {f"{name}_{part}": getattr(values.dt, part) for part in ("year", "month", "day_of_week", "hour")}
            columns[name] = values.astype("int64")
        elif values.dtype.kind in "biuf":
            columns[name] = values.astype(float)
        else:
            codes = values.astype("category").cat.codes
            columns[name] = codes.astype("category") if values.nunique() < 255 else codes
    return pd.DataFrame(columns)


def cross_validate(peer: Peer, study: Study, minutes: float) -> float:
    """The peer has all of `minutes` for the folds' fits, and need not predict the test."""
    task, x, offset = study.task, plain_features(study), study.log_offset
    seconds, held = minutes * 60 / len(study.split.folds) / len(task.targets), []
    for fold in study.split.folds:
        known, wanted = (getattr(x, "iloc", x)[rows] for rows in (fold.fit, fold.held))
        columns = []
        for y in task.truth[fold.fit].T:
            model = peer(study, known, y if offset is None else np.log(y + offset), seconds)
            if task.problem == "regression":
                columns.append(model.predict(wanted) if offset is None else np.exp(model.predict(wanted)) - offset)
            else:
                columns.append(model.predict_proba(wanted)[:, 0 if task.problem == "multiclass" else 1 :])
        held.append(np.column_stack(columns))
    return study.metric.score(study.truth, np.vstack(held))


def private_score(task: Task, submission: Path, answers: Path) -> float:
    said, truth = (pd.read_csv(path, dtype={task.id: str}).set_index(task.id) for path in (submission, answers))
    columns = list(task.submission.columns)
    if task.problem == "multiclass" and truth.shape[1] == 1:
        truth = pd.get_dummies(truth.iloc[:, 0])
    said, truth = (table.loc[truth.index, columns].to_numpy(float) for table in (said, truth))
    return task.metric.score(truth.argmax(axis=1) if task.problem == "multiclass" else truth, said)


def measure(folder: Path, minutes: float, peers: list[str], environment: Mapping[str, str]) -> None:
    metric = METRICS.get(folder.name)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "submission.csv")
        command = ["mle", "run", folder / "public", "--out", out, "--minutes", minutes, "--json"]
        command = [sys.executable, "-m", "graph_service", *command, *(["--metric", metric] if metric else [])]
        run = json.loads(subprocess.check_output(list(map(str, command)), env=environment))
        task = read_task(folder / "public", Path(scratch, "data"), metric=metric)
        study = Study(task, audit(task), Options(), Path(scratch))
        exported = pd.read_csv(run["out_of_fold"], index_col="train_row")
        assert (exported.loc[study.split.held, "fold"] == study.split.numbers + 1).all(), "the folds differ"
        score, error = run["validation_score"], run["standard_error"]
        show(f"{folder.name}: {run['metric']}", f"{score:.5f} +- {error:.5f} in {run['seconds']:.0f} s")
        if (answers := folder / "private" / "answers.csv").exists():
            private = private_score(task, out, answers)
            show("  private", f"{private:.5f}, {abs(private - score) / (error or np.nan):.1f} standard errors away")
        for name in peers:
            theirs = cross_validate(PEERS[name], study, run["seconds"] / 60)
            show(f"  {name}", f"{theirs:.5f}, {'behind' if study.metric.is_better(score, theirs) else 'NOT behind'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="how the folders' names begin; by default all")
    parser.add_argument("--minutes", type=float, default=10, help="for each competition; FLAML gets what the run used")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    given = parser.parse_args()
    folders = sorted({folder for name in given.names or [""] for folder in COMPETITIONS.glob(f"{name}*/")})
    if not folders:
        print(f"No such competition is in {COMPETITIONS}, so nothing was measured.")
        return
    with own_database() as database:
        environment = {
            key: value for key, value in os.environ.items() if not key.startswith(("NEO4J_", "GROUNDGRAPH_MODEL"))
        }
        for folder in folders:
            measure(folder, given.minutes, given.peers, environment | {"GROUNDGRAPH_HOME": str(database.settings.home)})


if __name__ == "__main__":
    main()
