"""Runs one script on every fold, each in a sandbox of its own, and keeps what it predicted."""

import hashlib
import json
import math
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mle.checks import read_predictions
from mle.clock import Clock
from mle.failures import Failure, failure_of
from mle.metrics import Array
from mle.pretrained import cache_folder
from mle.protocols import Sandbox
from mle.study import Sitting, Study
from mle.whole_files import written_whole

_FOR_WORK = 0.7  # of a limit, which also covers starting Python and its libraries


@dataclass(frozen=True)
class Predictions:
    held: Array  # in the order of `Split.held`
    test: Array


@dataclass(frozen=True)
class Program:
    script: str
    pretrained: Mapping[str, Path] = field(default_factory=dict)
    gpu: bool = False

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.script.encode()).hexdigest()


class Runner:
    """Whatever finishes is kept under `work`, so that a run that is started again does not repeat it."""

    def __init__(self, study: Study, sandbox: Sandbox, clock: Clock, work: Path, say: Callable[[str], None]) -> None:
        self.study, self._sandbox, self._clock, self._say = study, sandbox, clock, say
        self._kept, self._scratch = work / "predictions" / study.fingerprint, work / "scratch"
        self.quickest = 0.0
        """The fewest seconds in which any script has run on all folds."""
        self.clean_up()

    def has_outcome(self, program: Program) -> bool:
        folder = self._kept / program.sha256
        return (folder / "failure.json").exists() or not self._unfinished(folder)

    def run(self, program: Program, seconds: float, label: str) -> Predictions:
        """Raises Failure."""
        folder, began = self._kept / program.sha256, self._clock.spent
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / "failure.json").exists():
            raise Failure(*json.loads((folder / "failure.json").read_text(encoding="utf-8")))
        try:
            if sittings := self._unfinished(folder):
                self._run_all(program, sittings, folder, began + seconds, label)
                if len(sittings) == len(self.study.sittings):
                    self.quickest = min(self.quickest or math.inf, self._clock.spent - began)
            return self._gathered(folder)
        except Failure as failure:
            # A resumed run may have more time.
            if failure.kind != "timeout":
                with written_whole(folder / "failure.json") as path:
                    path.write_text(json.dumps(failure.args), encoding="utf-8")
            raise

    def clean_up(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _unfinished(self, folder: Path) -> list[Sitting]:
        return [sitting for sitting in self.study.sittings if not (folder / f"{sitting.name}.npy").exists()]

    def _run_all(self, program: Program, sittings: Sequence[Sitting], kept: Path, until: float, label: str) -> None:
        workers = 1 if program.gpu else min(self.study.cores, len(sittings))
        stop, shared = threading.Event(), self._scratch / "shared"
        told: dict[str, Any] = {
            "device": "cuda" if program.gpu else "cpu",
            "pretrained": {name: str(path) for name, path in program.pretrained.items()},
        }

        def prepare() -> None:
            seconds = 0.8 * (until - self._clock.spent)
            facts = told | {"seconds": _FOR_WORK * seconds, "threads": self.study.cores}
            with self._sit(program, self.study.unlabelled_sitting, seconds, facts, stop) as folder:
                if (folder / "prepared").is_symlink() or not (folder / "prepared").is_dir():
                    raise Failure("preparing", "Given --prepare, it made no folder called prepared.")
                (folder / "prepared").rename(shared)
            told["prepared"] = str(shared)

        def predict(place: int) -> None:
            # Once one fit has finished in time the others may overrun, since stopping them would waste it.
            sitting, is_last = sittings[place], len(sittings) - place <= workers
            seconds = min(3 * planned, self._clock.left * (1 if is_last else 0.8))
            facts = told | {"seconds": _FOR_WORK * min(planned, seconds), "threads": self.study.cores // workers}
            with self._sit(program, sitting, seconds, facts, stop) as folder:
                predicted = read_predictions(folder / "submission.csv", self.study, sitting)
            with written_whole(kept / f"{sitting.name}.npy") as path:
                np.save(path, predicted.astype(str) if predicted.dtype == object else predicted)

        try:
            if re.search(r"""["']--prepare["']""", program.script):
                self._say(f"{label}: preparing features")
                self._side_by_side([prepare], 1, stop, None, math.inf)
            # More than an even share, since folds differ.
            planned = (until - self._clock.spent) * min(1, 1.3 / math.ceil(len(sittings) / workers))
            self._side_by_side(
                [partial(predict, place) for place in range(len(sittings))], workers, stop, label, planned
            )
        finally:
            shutil.rmtree(shared, ignore_errors=True)

    def _side_by_side(
        self,
        jobs: Sequence[Callable[[], None]],
        workers: int,
        stop: threading.Event,
        label: str | None,
        patience: float,
    ) -> None:
        """The first error stops the other jobs, and is the one raised. So does no job ending in `patience` seconds."""
        first_by = self._clock.spent + patience
        errors: list[Exception] = []

        def attend(job: Callable[[], None]) -> None:
            try:
                job()
            except Exception as error:
                errors.append(error)
                stop.set()

        with ThreadPoolExecutor(workers) as pool:
            try:
                running = {pool.submit(attend, job) for job in jobs}
                while running:
                    self._clock.raise_if_cancelled()
                    done, running = wait(running, 0.1, FIRST_COMPLETED)
                    if len(running) == len(jobs) and self._clock.spent > first_by and not errors:
                        errors.append(Failure("timeout", f"It did not finish in its {patience:.0f} s."))
                        stop.set()
                    if done and label and not errors:
                        total = len(self.study.sittings)
                        self._say(f"{label}: {total - len(running)} of {total} fits done")
            except BaseException:
                stop.set()
                raise
        if errors:
            self._clock.raise_if_cancelled()
            raise errors[0]

    @contextmanager
    def _sit(
        self,
        program: Program,
        sitting: Sitting,
        seconds: float,
        told: dict[str, Any],
        stop: threading.Event,
    ) -> Iterator[Path]:
        """Gives the folder that the script ran in, and then removes it: nothing passes from one fold to the next."""
        until, inputs = self._clock.spent + seconds, self._scratch / "inputs" / sitting.name
        if not inputs.exists() and not stop.is_set():
            self.study.write_input(sitting, inputs)
        if stop.is_set() or (seconds := until - self._clock.spent) <= 0:
            raise Failure("timeout", "No time was left for it.")
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as name:
            folder, preparing = Path(name), not len(sitting.fit)
            shutil.copytree(inputs, folder / "input")
            self.study.write_brief(folder / "input", told)
            (folder / "script.py").write_text(program.script, encoding="utf-8")
            readable = [self.study.media, *map(cache_folder, program.pretrained.values())]
            execution = self._sandbox.run(
                ["script.py", "--prepare"] if preparing else ["script.py"],
                folder=folder,
                readable=[*readable, Path(told["prepared"])] if "prepared" in told else readable,
                seconds=seconds,
                variables={"PYTHONHASHSEED": "0", "HF_HUB_OFFLINE": "1"},
                threads=told["threads"],
                gpu=program.gpu,
                cancelled=stop,
            )
            if execution.exit_code or execution.timed_out:
                raise failure_of(execution, seconds)
            yield folder

    def _gathered(self, kept: Path) -> Predictions:
        study, tests, held, varies = self.study, [], [], False
        for sitting, fold in zip(study.sittings, [None, *study.split.folds], strict=True):
            predicted, order = np.load(kept / f"{sitting.name}.npy"), np.argsort(sitting.wanted)
            predicted = predicted[order].astype(object if predicted.dtype.kind == "U" else float)
            varies |= bool((predicted != predicted[0]).any())
            scored = 0 if fold is None else len(fold.held)
            held.append(predicted[:scored])
            tests += [predicted[scored:]] if len(predicted) > scored else []
        if not varies and max(len(sitting.wanted) for sitting in study.sittings) > 1:
            raise Failure("constant", "It predicts the same for every row, so it is no result.")
        # The model of all rows knows the most, and the mean of the folds' models is the steadiest.
        averaged = len(tests) > 1 and study.task.problem != "text"
        return Predictions(np.vstack(held), (tests[0] + np.mean(tests[1:], axis=0)) / 2 if averaged else tests[0])
