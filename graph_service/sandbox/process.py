"""A sandboxed command while it runs."""

import json
import os
import re
import selectors
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from graph_service.errors import Unavailable
from graph_service.sandbox import bubblewrap, system_calls, view
from graph_service.sandbox.folder import prepare, sweep
from graph_service.sandbox.limits import MB, Isolation, Limit, Limits, Outcome
from graph_service.sandbox.orders import INTERRUPT, Orders

_START_WARDEN = "import sys; sys.path.append(sys.argv[1]); from graph_service.sandbox.warden import main; main()"
# One allocation far over the limit is refused outright, and the command then ends by itself.
_REFUSED_MEMORY = re.compile(r"MemoryError|bad_alloc|(can't|cannot) allocate memory", re.IGNORECASE)
_KILLED = 137


class Process:
    """Use it in a `with` block: leaving the block ends the command and all its descendants."""

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        inputs: Mapping[str, Path],
        limits: Limits,
        isolation: Isolation,
        *,
        environment: Mapping[str, str] | None = None,
        descriptors: Sequence[int] = (),
    ) -> None:
        self.limits, self._folder = limits, folder.resolve()
        inputs = {name: path.resolve() for name, path in inputs.items()}
        orders = _orders(command, view.View.of(inputs.values(), self._folder, limits.gpus), limits, isolation)
        orders["environment"] |= environment or {}
        orders["descriptors"] = list(descriptors)
        prepare(self._folder, inputs)

        self._started = time.monotonic()
        self._control, theirs = socket.socketpair()
        with theirs:
            self._warden = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _START_WARDEN, Path(__file__).parents[2]],
                stdin=theirs.fileno(),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={},
                pass_fds=descriptors,
                start_new_session=True,
            )
        self._control.sendall(json.dumps(orders).encode() + b"\n")
        self._printed = (bytearray(), bytearray())
        self._streams = selectors.PollSelector()
        for stream, kept in zip((self._warden.stdout, self._warden.stderr), self._printed, strict=True):
            assert stream is not None
            self._streams.register(stream, selectors.EVENT_READ, kept)
        self._outcome: Outcome | None = None
        self.printed_too_much = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def has_ended(self) -> bool:
        # The warden holds both streams open for as long as it lives.
        return not self._streams.get_map()

    def listen(self, timeout_s: float, also: socket.socket | None = None) -> bool:
        """Waits for output, and keeps it. True if there was some, or if `also` can be read."""
        if also:
            self._streams.register(also, selectors.EVENT_READ)
        ready = self._streams.select(timeout_s)
        if also:
            self._streams.unregister(also)
        for key, _ in ready:
            if key.data is None:
                continue
            chunk, room = os.read(key.fd, MB), self.limits.output_bytes - sum(map(len, self._printed))
            key.data.extend(chunk[:room])
            self.printed_too_much |= len(chunk) > room
            if not chunk:
                self._streams.unregister(key.fileobj)
        return bool(ready)

    def take_output(self) -> tuple[str, str]:
        """Standard output and error since the last call. The output limit starts afresh."""
        stdout, stderr = (kept.decode(errors="replace") for kept in self._printed)
        for kept in self._printed:
            kept.clear()
        self.printed_too_much = False
        return stdout, stderr

    def interrupt(self) -> None:
        """As Ctrl-C would. It returns once the signal is sent, so that it cannot strike later work."""
        with suppress(OSError):
            self._control.sendall(INTERRUPT)
            if self._control.recv(1, socket.MSG_PEEK) == INTERRUPT:
                self._control.recv(1)

    def stop(self) -> Outcome:
        """Ends whatever still runs."""
        if self._outcome is None:
            with self._warden, self._control:
                self._control.shutdown(socket.SHUT_WR)
                while not self.has_ended and (self.listen(0.1) or self._warden.poll() is None):
                    pass
                report = b""
                with suppress(ConnectionResetError):
                    report = self._control.recv(1024, socket.MSG_WAITALL).lstrip(INTERRUPT)
            sweep(self._folder)
            self._outcome = self._outcome_of(report)
            if not report:
                raise Unavailable(f"The sandbox's warden failed: {self._outcome.stderr.strip()[-300:]}")
        return self._outcome

    def _outcome_of(self, report: bytes) -> Outcome:
        limit: Limit | None
        exit_code, limit = json.loads(report) if report else (_KILLED, None)
        if self.printed_too_much:
            limit = limit or "output"
        stdout, stderr = self.take_output()
        if exit_code and _REFUSED_MEMORY.search(stderr.rstrip().rpartition("\n")[2]):
            limit = limit or "memory"
        return Outcome(exit_code or (_KILLED if limit else 0), stdout, stderr, time.monotonic() - self._started, limit)


def _orders(command: Sequence[str], shown: view.View, limits: Limits, isolation: Isolation) -> Orders:
    wrapper = []
    if isolation == "bubblewrap":
        if not (program := shutil.which("bwrap")):
            raise Unavailable("it is not installed")
        wrapper = [program, *bubblewrap.options(shown)]
    return Orders(
        command=list(command),
        environment=view.environment(shown.writable, limits),
        descriptors=[],
        bubblewrap=wrapper,
        readable=[str(path) for path in shown.readable],
        folder=str(shown.writable),
        gpu_devices=[str(path) for path in shown.gpu_devices],
        seconds=limits.seconds,
        memory_bytes=limits.memory_mb * MB,
        disk_bytes=limits.disk_mb * MB,
        processes=limits.processes + (bubblewrap.OWN_PROCESSES if wrapper else 0),
        allowed_filter=system_calls.allowed(gpu=bool(shown.gpu_devices)).hex(),
        referred_filter=system_calls.referred(isolation).hex(),
        call_numbers={
            name: system_calls.number(name) for name in ("seccomp", *system_calls.FORKING, *system_calls.AIMED)
        },
    )
