"""A Python process in the sandbox that keeps its variables. Nothing that it sends is trusted."""

import math
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from graph_service.errors import BadInput, Unavailable
from graph_service.reasoning.agent.inside import wire
from graph_service.reasoning.agent.inside.names import LARGEST_SHOWN_PX
from graph_service.sandbox.limits import Isolation, Limits
from graph_service.sandbox.process import Process
from graph_service.sandbox.running import available_isolation
from graph_service.telemetry import tool_span

CELL_SECONDS = 30.0
GRACE_SECONDS = 3.0
LIMITS = Limits(seconds=86_400, memory_mb=2048, processes=16, disk_mb=256, output_bytes=1 << 20)
MOST_SHOWN = 4

_START_SECONDS = 60.0
_TICK_S = 0.05
_INTERRUPT_EVERY_S = 0.5
_PACKAGE = "groundgraph_kernel"

Serve = Callable[[str, list[Any], dict[str, Any]], object]
"""Does what a cell calls for. BadInput and Unavailable go back to the cell as errors."""


class Returned(BaseModel):
    """What ReturnAnswer was given."""

    value: Any
    unit: Any = None
    confidence: Any = None
    reason: Any = None
    line: int = 0


class _Report(BaseModel):
    statements_done: int = Field(0, ge=0)
    variables: list[Annotated[str, Field(max_length=200)]] = Field([], max_length=50)
    error: str | None = Field(None, max_length=2000)
    returned: Returned | None = None


class _Call(BaseModel):
    call: str = Field(max_length=100)
    arguments: list[Any]
    keywords: dict[str, Any]


@dataclass
class CellResult:
    output: str = ""
    error: str | None = None
    variables: list[str] = field(default_factory=list)
    """Those that are new or were set again, each with its type and shape."""
    images: list[Image.Image] = field(default_factory=list)
    returned: Returned | None = None
    statements_done: int = 0
    lost_variables: bool = False
    seconds: float = 0.0


class _Lost(Exception):
    """The kernel is of no more use. The message says why, where the sandbox cannot."""


class Kernel:
    """Use it in a `with` block. A kernel that has died is replaced when the next cell comes."""

    def __init__(
        self,
        serve: Serve,
        metadata: Mapping[str, Any],
        *,
        limits: Limits = LIMITS,
        isolation: Isolation | None = None,
    ) -> None:
        self._serve, self._metadata, self._limits = serve, dict(metadata), limits
        self._isolation = isolation or available_isolation()
        self._held = ExitStack()
        self._is_running = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_running = False
        self._held.close()

    def start(self) -> None:
        if self._is_running:
            return
        folder = Path(self._held.enter_context(tempfile.TemporaryDirectory(prefix="groundgraph-kernel-")))
        self._channel, theirs = socket.socketpair()
        self._held.enter_context(self._channel)
        self._received = bytearray()
        with theirs:
            command = [sys.executable, "-m", _PACKAGE, str(theirs.fileno())]
            inputs = {_PACKAGE: Path(__file__).with_name("inside")}
            process = Process(command, folder, inputs, self._limits, self._isolation, descriptors=[theirs.fileno()])
        self._process = self._held.enter_context(process)
        try:
            self._await_start()
            self._send({"metadata": self._metadata})
            self._await_start()
        except _Lost:
            why = self._process.stop().stderr.strip()[-300:]
            self.close()
            raise Unavailable(f"the kernel did not start: {why or 'it did not answer'}") from None
        self._is_running = True

    def run(self, code: str, *, seconds: float | None = None, check: Callable[[], object] = lambda: None) -> CellResult:
        """The time that tools take is not counted in `seconds`. `check` is called often, and may raise to give up."""
        self.start()
        result, started = CellResult(), time.monotonic()
        try:
            with tool_span("python") as cell:
                self._send({"code": code})
                self._follow(result, seconds or CELL_SECONDS, check)
                if result.error:
                    cell.fail("CellError")
        except _Lost as lost:
            outcome = self._process.stop()
            self.close()
            passed = outcome.stopped_by and f"it passed {self._limits.wording(outcome.stopped_by)}"
            why = str(lost) or passed or f"it exited with code {outcome.exit_code}"
            result.output, result.lost_variables = outcome.stdout + outcome.stderr, True
            result.error = f"The kernel died: {why}. A new one takes its place, and every variable and file is gone."
        except BaseException:
            self.close()
            raise
        result.seconds = time.monotonic() - started
        return result

    def _follow(self, result: CellResult, seconds: float, check: Callable[[], object]) -> None:
        deadline, fault, interrupt_at = time.monotonic() + seconds, None, math.inf
        while True:
            check()
            if fault is None and (self._process.printed_too_much or time.monotonic() > deadline):
                fault = "printed too much" if self._process.printed_too_much else f"ran for over {seconds:g} s"
                interrupt_at, deadline = 0, time.monotonic() + GRACE_SECONDS
            elif time.monotonic() > deadline:
                raise _Lost(f"the cell {fault}, and did not stop when interrupted")
            if time.monotonic() > interrupt_at:
                self._process.interrupt()
                interrupt_at = time.monotonic() + _INTERRUPT_EVERY_S
            if (message := self._next_message()) is None:
                continue
            try:
                if "done" in message:
                    report = _Report.model_validate(message["done"])
                    break
                call = _Call.model_validate(message)
            except ValidationError:
                raise _Lost("it sent a message that makes no sense") from None
            deadline += self._answer(call, result, is_too_late=fault is not None)
        # What it printed is in the pipes by now, and two reads empty them.
        self._process.listen(0)
        self._process.listen(0)
        result.output = "".join(self._process.take_output())
        result.variables, result.statements_done = report.variables, report.statements_done
        result.error, result.returned = report.error, report.returned
        if fault and (report.error or "").endswith("KeyboardInterrupt"):
            result.error = f"{report.error}: the cell {fault}. Its variables are kept."

    def _answer(self, call: _Call, result: CellResult, *, is_too_late: bool) -> float:
        """The seconds for which a tool did useful work."""
        started, value = time.monotonic(), None
        try:
            if is_too_late:
                raise BadInput("The cell is being interrupted.")
            if call.call == "show":
                result.images.append(_picture(call.arguments, len(result.images)))
            else:
                value = self._serve(call.call, call.arguments, call.keywords)
        except (BadInput, Unavailable) as error:
            self._send({"error": str(error)})
            return 0.0
        self._send({"result": value})
        return time.monotonic() - started

    def _await_start(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self._next_message() is None:
            if time.monotonic() > deadline:
                raise _Lost

    def _next_message(self) -> dict[str, Any] | None:
        self._process.listen(0 if self._has_message() else _TICK_S, also=self._channel)
        self._channel.setblocking(False)
        try:
            if not self._has_message():
                if not (chunk := self._channel.recv(1 << 20)):
                    raise ConnectionResetError
                self._received += chunk
            return wire.take(self._received)
        except BlockingIOError:
            return None
        except wire.Garbled:
            raise _Lost("it sent a message that makes no sense") from None
        except OSError:
            raise self._hung_up() from None

    def _has_message(self) -> bool:
        header = wire.HEADER
        return len(self._received) >= header.size and (
            len(self._received) >= header.size + sum(header.unpack_from(self._received))
        )

    def _send(self, message: dict[str, Any]) -> None:
        try:
            encoded = wire.encode(message)
        except ValueError:
            encoded = wire.encode({"error": "The result is too large. Ask for less."})
        self._channel.settimeout(CELL_SECONDS)
        try:
            self._channel.sendall(encoded)
        except OSError:
            raise self._hung_up() from None

    def _hung_up(self) -> _Lost:
        """Gives the warden a moment to see why, before it is told to end everything."""
        deadline = time.monotonic() + GRACE_SECONDS
        while not self._process.has_ended and time.monotonic() < deadline:
            self._process.listen(_TICK_S)
        return _Lost()


def _picture(arguments: list[Any], shown_so_far: int) -> Image.Image:
    if shown_so_far >= MOST_SHOWN:
        raise BadInput(f"A cell shows at most {MOST_SHOWN} images. Put several in one figure.")
    pixels = arguments[0] if arguments else None
    is_rgb = isinstance(pixels, np.ndarray) and pixels.dtype == np.uint8 and pixels.shape[2:] == (3,)
    if pixels is None or not is_rgb or not all(0 < side <= LARGEST_SHOWN_PX for side in pixels.shape):
        raise BadInput("That is not an image.")
    return Image.fromarray(pixels)
