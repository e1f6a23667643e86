"""One attempt at a job, in a fresh process and a fresh folder."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from graph_service.jobs.inside import GRACE_S, TOO_LATE
from graph_service.telemetry import metrics

_EXITING_S = 15
"""It sends its spans as it exits."""


class Attempt:
    """Leaving its block ends the process and all that it started, and removes the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.inputs, self.outputs = folder, folder / "in", folder / "out"
        self._process: subprocess.Popen[bytes] | None = None
        self._unread = bytearray()
        self.outcome: dict[str, Any] | None = None
        self.has_ended = False

    def __enter__(self) -> Self:
        shutil.rmtree(self._folder, ignore_errors=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def start(self, job: dict[str, Any]) -> None:
        orders, temporary = self._folder / "orders.json", self._folder / "tmp"
        for folder in (self.inputs, self.outputs, temporary):
            folder.mkdir(parents=True, exist_ok=True)
        job = job | {"is_counted": metrics.is_started()}
        orders.write_text(json.dumps(job | {"inputs": str(self.inputs), "outputs": str(self.outputs)}), "ascii")
        self._process = subprocess.Popen(
            own_command("worker", "--attempt", str(orders)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"TMPDIR": str(temporary)},
            start_new_session=True,
        )
        assert self._process.stdin
        os.set_blocking(self._process.stdin.fileno(), False)

    def allow_until(self, deadline: float) -> None:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{deadline}\n".encode())

    def listen(self, seconds: float) -> list[str]:
        """Its lines of progress."""
        assert self._process and self._process.stdout
        lines, until = [], time.monotonic() + seconds
        while not self.has_ended and select.select([self._process.stdout], [], [], max(until - time.monotonic(), 0))[0]:
            self._unread += (chunk := self._process.stdout.read(65_536))
            *whole, self._unread = self._unread.split(b"\n")
            for report in (json.loads(self._without_folder(each)) for each in whole):
                if "line" in report:
                    lines.append(report["line"])
                else:
                    metrics.add_counted(report.pop("counted"))
                    self.outcome = report
            self.has_ended = not chunk or self.outcome is not None
            if time.monotonic() > until:
                break
        self.has_ended |= not lines and self._process.poll() is not None and not self._can_be_read()
        return lines

    def stop(self) -> None:
        """A sandbox has a warden of its own, which ends all in it once this process is gone."""
        if process := self._process:
            assert process.stdin and process.stdout
            with suppress(subprocess.TimeoutExpired):
                process.wait(_EXITING_S if self.has_ended else 0)
            process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_S + 1)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            process.stdout.close()
            if self.outcome is None and self.has_ended and process.returncode != -TOO_LATE:
                self.outcome = {"error": _death(process.returncode), "may_pass": True}
            self._process = None

    def _can_be_read(self) -> bool:
        assert self._process and self._process.stdout
        return bool(select.select([self._process.stdout], [], [], 0)[0])

    def _without_folder(self, report: bytearray) -> bytearray:
        """The submitter knows a file by its name alone."""
        for folder in (self.inputs, self.outputs):
            report = report.replace(json.dumps(f"{folder}/", ensure_ascii=False)[1:-1].encode(), b"")
        return report


def own_command(*arguments: str) -> list[str]:
    """Runs this very installation, and nothing from the current folder."""
    start = f"import runpy, sys; sys.path[:] = {[os.path.abspath(each) for each in sys.path]!r}"  # noqa: PTH100
    return [sys.executable, "-P", "-c", f"{start}; runpy.run_module('graph_service', run_name='__main__')", *arguments]


def _death(code: int) -> str:
    if code == -signal.SIGKILL:
        return "Its process was killed, perhaps for lack of memory."
    return f"Its process ended early, with {f'signal {-code}' if code < 0 else f'exit code {code}'}."
