"""What a run is handed (options, a sandbox and models), and what it gives back. `mle.events` has its recorder."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol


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
        threads: int,
        gpu: bool,
        cancelled: threading.Event,
    ) -> Execution:
        """Runs this Python with `arguments` in `folder`, the only place that it may write, with no network.

        Besides Python and its libraries it reads only `readable`, under the same paths as outside. It is killed, with
        its children, after `seconds` or once `cancelled` is set. Its numerical libraries keep to `threads`.
        Several threads call this at once.
        """


Model = Callable[[list[dict[str, Any]]], str | None]
"""Chat messages to the reply's text, or to None where the call failed. Allow 8,000 tokens, for a script."""


@dataclass(frozen=True)
class Models:
    standard: Model | None = None
    """Writes and repairs scripts."""
    strong: Model | None = None
    """Refines the best one."""
