"""What a run tells its recorder, step by step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from mle.protocols import Options

Origin = Literal["strategy", "user", "model", "repair", "refinement", "reproduction"]
Patcher = Literal["rule", "memory", "model", "move"]
Purpose = Literal["write", "repair", "refine"]


@dataclass(frozen=True, kw_only=True)
class RunStarted:
    options: Options
    split: str
    libraries: Mapping[str, str]
    """Versions by name, Python's among them."""
    resumed: bool


@dataclass(frozen=True, kw_only=True)
class AttemptStarted:
    """One script, run on every fold. A repaired or refined script is a new attempt, with a parent."""

    attempt: str
    """Unique among all runs: it begins with the run's id."""
    parent: str | None
    strategy: str
    origin: Origin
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
    by: Patcher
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
    purpose: Purpose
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
    warnings: Sequence[str] = ()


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
