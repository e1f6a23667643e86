"""The ceiling on a run's time, and the caller's wish to stop."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from mle.errors import Stopped

T = TypeVar("T")


class Clock:
    def __init__(self, seconds: float, spent: float = 0.0, cancelled: threading.Event | None = None) -> None:
        self.allowed, self._began = seconds, time.monotonic() - spent
        self._cancelled = cancelled or threading.Event()
        self.reserve = min(3 + 0.02 * seconds, 0.15 * seconds)
        """Kept back for combining the predictions and writing them."""

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    @property
    def left(self) -> float:
        return self.allowed - self.reserve - self.spent

    def raise_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Stopped("The run was cancelled. Start it again to resume it.")

    def within(self, seconds: float, work: Callable[[], T]) -> T:
        """For a download or a model call, which cannot be killed: after `seconds` it is left, with a TimeoutError."""
        future: Future[T] = Future()

        def attend() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=attend, daemon=True).start()
        until = self.spent + seconds
        while not wait([future], 0.1).done and self.spent < until:
            self.raise_if_cancelled()
        return future.result(0)
