"""Runs a command in the best isolation that this machine has, or not at all."""

import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import get_args

from graph_service.errors import Cancelled, Unavailable
from graph_service.sandbox.limits import Isolation, Limits, Outcome
from graph_service.sandbox.process import Process


class NoSandbox(Unavailable):
    """This machine cannot isolate code, so none is run."""

    def __init__(self, why: str) -> None:
        super().__init__(
            f"Model-written code runs only in a sandbox, and this machine has none ({why}). On Linux 5.5 or later, "
            "install bubblewrap and libseccomp (apt install bubblewrap libseccomp2) and allow user namespaces, or use "
            "a kernel with Landlock (5.13 or later). Elsewhere, run Groundgraph's container: docker compose up."
        )


def run(
    command: Sequence[str],
    *,
    folder: Path,
    inputs: Mapping[str, Path] | None = None,
    limits: Limits | None = None,
    environment: Mapping[str, str] | None = None,
    cancelled: threading.Event | None = None,
    isolation: Isolation | None = None,
) -> Outcome:
    """Runs `command` in `folder`, the only place that it can write. Use `sys.executable` for Python.

    Each input, a file or a folder, appears there read-only under its name, and can be read at its own resolved path
    too. Afterwards `folder` holds only plain files and folders. Raises Cancelled or NoSandbox.
    """
    isolation = isolation or available_isolation()
    with Process(command, folder, inputs or {}, limits or Limits(), isolation, environment=environment) as process:
        while not (process.has_ended or process.printed_too_much):
            if cancelled and cancelled.is_set():
                raise Cancelled("The task was cancelled.")
            process.listen(0.05)
        return process.stop()


@cache
def available_isolation() -> Isolation:
    """The first that really starts Python here. Raises NoSandbox."""
    if sys.platform != "linux":
        raise NoSandbox("it is not Linux")
    reasons = []
    isolations: tuple[Isolation, ...] = get_args(Isolation)
    for isolation in isolations:
        try:
            with tempfile.TemporaryDirectory() as folder:
                tried = run([sys.executable, "-S", "-c", ""], folder=Path(folder), isolation=isolation)
        # pyseccomp raises RuntimeError where there is no libseccomp.
        except (Unavailable, OSError, RuntimeError) as error:
            reasons.append(f"{isolation}: {error}")
            continue
        if tried.exit_code == 0:
            return isolation
        reasons.append(f"{isolation}: {tried.stderr.strip()}")
    raise NoSandbox("; ".join(reasons))
