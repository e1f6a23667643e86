"""What a run is handed (a sandbox, models, a recorder), and the events that it tells the recorder.

The two ways in are in `mle.pipeline`:

    run(task, findings, options, *, run_id, work, out, sandbox, recorder,
        models=Models(), cancelled=None, spent_s=0.0) -> Result
    reproduce(task, findings, recipe, *, run_id, work, out, sandbox, recorder,
              minutes=60.0, cancelled=None) -> Result

The caller reads and audits the task, and records its datasets and findings. `spent_s` is the time that this took, which
counts against `options.minutes`. `work` is a folder of this run's own: calling `run` again with the same folder and
`run_id` resumes, and may repeat events, which have the same ids as before. `out` is the submission's path. `cancelled`
is a `threading.Event`. `recipe` is `Submitted.recipe`. Both raise the errors of `mle.errors`.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol


@dataclass(frozen=True, kw_only=True)
class Options:
    minutes: float = 10.0
    """A hard ceiling. A run ends sooner when it has nothing left to try."""
    folds: int = 5
    refinements: int = 2
    repairs: int = 3
    """The most patches for one script."""
    script: Path | None = None
    """The user's own script, run in place of the built-in ones."""
    exploit_leaks: bool = False
    seed: int = 0
    cores: int | None = None
    """By default, all that this process may use."""


@dataclass(frozen=True, kw_only=True)
class Result:
    run: str
    metric: str
    higher_is_better: bool
    validation_score: float
    standard_error: float
    submission: Path
    sha256: str
    out_of_fold: Path
    split: str
    """How the folds were made, in words."""
    weights: Mapping[str, float]
    """The share of each attempt in the submission, by its id."""
    attempts: int
    seconds: float
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Execution:
    exit_code: int
    output: str
    """The end of standard output and standard error."""
    timed_out: bool = False
    out_of_memory: bool = False


class Sandbox(Protocol):
    def run(
        self,
        arguments: Sequence[str],
        *,
        folder: Path,
        readable: Sequence[Path],
        seconds: float,
        variables: Mapping[str, str],
        gpu: bool,
        cancelled: threading.Event,
    ) -> Execution:
        """Runs this Python with `arguments` in `folder`, the only place that it may write, with no network.

        Besides Python and its libraries it reads only `readable`, under the same paths as outside. It is killed, with
        its children, after `seconds` or once `cancelled` is set. Several threads call this at once.
        """


Model = Callable[[list[dict[str, Any]]], str | None]
"""Chat messages to the reply's text, or to None where the call failed. Allow 8,000 tokens, for a script."""


@dataclass(frozen=True)
class Models:
    standard: Model | None = None
    """Writes and repairs scripts."""
    strong: Model | None = None
    """Refines the best one."""


@dataclass(frozen=True, kw_only=True)
class RunStarted:
    options: Options
    metric: str
    higher_is_better: bool
    split: str
    libraries: Mapping[str, str]
    """Versions by name, Python's among them."""
    leak_handling: Sequence[str]
    """What was kept out of the model, or used, because of the findings."""
    resumed: bool


@dataclass(frozen=True, kw_only=True)
class AttemptStarted:
    """One script, run on every fold. A repaired or refined script is a new attempt, with a parent."""

    attempt: str
    """Unique among all runs: it begins with the run's id."""
    parent: str | None
    strategy: str
    origin: Literal["strategy", "user", "model", "repair", "refinement", "reproduction"]
    script: str
    script_sha256: str


@dataclass(frozen=True, kw_only=True)
class AttemptFailed:
    attempt: str
    kind: str
    signature: str
    """The error without its paths and line numbers, so that it is the same wherever it comes again."""
    message: str
    output: str
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Patched:
    """Follows the start of `attempt`, whose script is that of `parent` with `diff` applied."""

    attempt: str
    parent: str
    diff: str
    by: Literal["rule", "memory", "model", "move"]
    summary: str
    signature: str | None
    """The error that it is meant to fix; None for a refinement."""


@dataclass(frozen=True, kw_only=True)
class PatchWorked:
    """The script of `attempt` got past the error that its patch was for, though it may have failed on another."""

    attempt: str
    signature: str


@dataclass(frozen=True, kw_only=True)
class Scored:
    attempt: str
    score: float
    standard_error: float
    fold_scores: Sequence[float]
    seconds: float


@dataclass(frozen=True, kw_only=True)
class ModelCalled:
    call: str
    """Unique among all runs."""
    attempt: str | None
    """The attempt that it was asked to repair or refine."""
    purpose: Literal["write", "repair", "refine"]
    tier: Literal["standard", "strong"]
    prompt: str
    reply: str | None
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Submitted:
    """Sent once, when the run has chosen its submission."""

    path: Path
    sha256: str
    rows: int
    score: float
    standard_error: float
    method: str
    """How the attempts were combined, in words."""
    weights: Mapping[str, float]
    recipe: str
    """JSON with all that `reproduce` needs besides the data."""
    out_of_fold: Path
    leaked_rows: int = 0
    """Rows whose answers were copied from a leak."""


@dataclass(frozen=True, kw_only=True)
class Progress:
    """For people who watch. It need not be stored."""

    message: str
    seconds: float
    seconds_allowed: float
    best_score: float | None = None


@dataclass(frozen=True, kw_only=True)
class RunEnded:
    status: Literal["succeeded", "failed", "interrupted"]
    seconds: float
    reason: str = ""
    warnings: Sequence[str] = field(default=())


Event = (
    RunStarted
    | AttemptStarted
    | AttemptFailed
    | Patched
    | PatchWorked
    | Scored
    | ModelCalled
    | Submitted
    | Progress
    | RunEnded
)


class Recorder(Protocol):
    """Belongs to one run, and is called only from the thread that started it."""

    def record(self, event: Event) -> None: ...

    def patches_that_fixed(self, signature: str) -> Sequence[str]:
        """The diffs that got a script past this error in any run (see `PatchWorked`), the most proven first."""
