"""The sandbox, as `mle` wants it."""

import math
import shutil
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from graph_service.errors import Cancelled
from graph_service.sandbox import running
from graph_service.sandbox.limits import MB, Limits
from graph_service.telemetry import tool_span, trace_context
from mle.protocols import Execution

_OUTPUT_KEPT = 8000
_KILLED = 137


class ScriptSandbox:
    def __init__(self) -> None:
        running.available_isolation()
        self._trace = trace_context()  # `mle` runs scripts from threads of its own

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
        devices = sorted(int(path.name.removeprefix("nvidia")) for path in Path("/dev").glob("nvidia[0-9]*"))
        limits = Limits(
            seconds=max(seconds, 0.01),
            # Folds run side by side, and the service must outlive them.
            memory_mb=math.ceil(psutil.virtual_memory().total * 0.6 / MB),
            processes=256,
            disk_mb=max(1, int(shutil.disk_usage(folder).free * 0.8 / MB)),
            output_bytes=64 * MB,
            threads=threads,
            gpus=tuple(devices) if gpu else (),
        )
        inputs = {f".readable-{number}": path for number, path in enumerate(readable) if path.exists()}
        command = [sys.executable, *arguments]
        try:
            with tool_span("script", parent=self._trace) as script:
                outcome = running.run(
                    command, folder=folder, inputs=inputs, limits=limits, environment=variables, cancelled=cancelled
                )
                script.set({"process.exit.code": outcome.exit_code})
                if outcome.exit_code:
                    script.fail(outcome.stopped_by or "ScriptError")
        except Cancelled:
            return Execution(_KILLED, "It was stopped.", timed_out=True)
        stopped_by = outcome.stopped_by
        why = f"\nRuntimeError: It passed {limits.wording(stopped_by)}." if stopped_by else ""
        output = outcome.stdout[-_OUTPUT_KEPT // 4 :] + outcome.stderr[-_OUTPUT_KEPT:] + why
        return Execution(outcome.exit_code, output, stopped_by == "time", stopped_by == "memory")
