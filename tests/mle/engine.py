"""Small competitions with known answers, and what a run must be handed."""

import contextlib
import threading
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from graph_service.tasks.script_sandbox import ScriptSandbox
from mle import pipeline
from mle.events import Patched, PatchWorked
from mle.protocols import Execution, Models, Options
from mle.task import read_task

_ONE_AT_A_TIME = threading.Lock()
# It needs pandas alone, so it starts quickly.
MEANS = """import numpy as np
import pandas as pd

train = pd.read_csv("input/train.csv")
test = pd.read_csv("input/test.csv")
means = train.groupby("colour")["sold"].mean()
chances = test["colour"].map(means).astype(float)
pd.DataFrame({"id": test["id"], "sold": np.clip(chances, 0.01, 0.99)}).to_csv("submission.csv", index=False)
"""
LINEAR = """import pandas as pd
from sklearn.linear_model import LogisticRegression

train = pd.read_csv("input/train.csv")
test = pd.read_csv("input/test.csv")
features = ["size"]
model = LogisticRegression(max_iter=100)
model.fit(train[features], train["sold"])
chances = model.predict_proba(test[features])[:, 1]
pd.DataFrame({"id": test["id"], "sold": chances}).to_csv("submission.csv", index=False)
"""


@dataclass
class ThisProcess:
    """For tests of what scripts compute, which would otherwise spend their time importing."""

    runs: int = 0
    before_each: object = None

    def run(self, arguments, *, folder, **_):
        self.runs += 1
        if self.before_each:
            self.before_each(folder)
        try:
            with _ONE_AT_A_TIME, contextlib.chdir(folder), patch("sys.argv", arguments), patch("sys.stdout"):
                exec(compile(Path("script.py").read_text(), "script.py", "exec"), {"__name__": "__main__"})
        except Exception:
            return Execution(1, traceback.format_exc())
        return Execution(0, "")


@dataclass
class Record:
    events: list = field(default_factory=list)

    def record(self, event):
        self.events.append(event)

    def patches_that_fixed(self, signature):
        worked = {event.attempt for event in self.of(PatchWorked) if event.signature == signature}
        return [patch.diff for patch in self.of(Patched) if patch.attempt in worked]

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


@dataclass
class Competition:
    folder: Path
    task: object
    answers: pd.DataFrame
    count: int = 0

    def run(self, script=None, *, sandbox=None, recorder=None, models=None, findings=(), name=None, **options):
        self.count += 1
        name, cancelled = name or f"run{self.count}", options.pop("cancelled", None)
        if script:
            options["script"] = self.folder / "mine.py"
            options["script"].write_text(script, encoding="utf-8")
        cores = None if isinstance(sandbox, ScriptSandbox) else 1
        return pipeline.run(
            self.task,
            findings,
            Options(**{"folds": 2, "refinements": 0, "cores": cores, **options}),
            run_id=name,
            work=self.folder / name,
            out=self.folder / f"{name}.csv",
            sandbox=sandbox or ThisProcess(),
            recorder=recorder or Record(),
            models=models or Models(),
            cancelled=cancelled,
        )


def competition(folder, rows, targets, metric, *, test_rows=60, sample=None):
    """The last of `rows` are the test."""
    public, private = folder / "public", folder / "private"
    public.mkdir(parents=True, exist_ok=True)
    private.mkdir()
    test = rows.iloc[-test_rows:].reset_index(drop=True)
    rows.iloc[:-test_rows].to_csv(public / "train.csv", index=False)
    test.drop(columns=targets).to_csv(public / "test.csv", index=False)
    filler = dict.fromkeys(sample, 0) if sample else rows[targets].iloc[0].to_dict()
    test[["id"]].assign(**filler).to_csv(public / "sample_submission.csv", index=False)
    test[["id", *targets]].to_csv(private / "answers.csv", index=False)
    return Competition(folder, read_task(folder, folder / "unpacked", metric=metric), test)


def shop_rows(count=260, seed=0):
    """Big and red things sell. `weight` says nothing, and has gaps."""
    chance = np.random.default_rng(seed)
    rows = pd.DataFrame({"id": np.arange(count) + 1, "size": chance.normal(size=count).round(3)})
    rows["colour"] = chance.choice(["red", "green", "blue"], count)
    rows["weight"] = np.where(chance.random(count) < 0.2, np.nan, chance.random(count).round(3))
    rows["sold"] = (rows["size"] + 2 * (rows["colour"] == "red") + chance.normal(0, 0.6, count) > 0.7).astype(int)
    return rows
