"""What has arrived and is not yet delivered. When it is full, reading stops."""

import time
from collections import deque
from collections.abc import Callable
from threading import Condition
from typing import NamedTuple

MAX_MESSAGE_BYTES = 16_000_000
MAX_WAITING_MESSAGES = 4000
_MAX_WAITING_BYTES = 8_000_000
# On Windows, Ctrl-C does not interrupt a wait.
_LONGEST_WAIT_S = 0.5


class Arrival(NamedTuple):
    origin: str
    payload: bytes | None
    """None if it was over MAX_MESSAGE_BYTES."""
    stamp_us: int
    acknowledge: Callable[[], None] | None


class Inbox:
    """Between one reading thread and one consumer. Unlike queue.Queue, it bounds bytes and either side can close it."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._waiting: deque[Arrival] = deque()
        self._waiting_bytes = 0
        self._last_stamp_us = 0
        self.is_closed = False
        self.error: Exception | None = None

    def put(self, origin: str, payload: bytes | None, acknowledge: Callable[[], None] | None = None) -> None:
        """Stamps the arrival, then waits until there is room for it or the inbox is closed."""
        self._last_stamp_us = max(time.time_ns() // 1000, self._last_stamp_us + 1)
        with self._changed:
            self._changed.wait_for(lambda: self.is_closed or self._has_room())
            if not self.is_closed:
                self._waiting.append(Arrival(origin, payload, self._last_stamp_us, acknowledge))
                self._waiting_bytes += len(payload or b"")
                self._changed.notify_all()

    def take(self, wait_s: float) -> Arrival | None:
        """None if nothing arrives in time, or if the inbox is closed and empty."""
        deadline = time.monotonic() + wait_s
        with self._changed:
            while not self._waiting:
                remaining_s = deadline - time.monotonic()
                if self.is_closed or remaining_s <= 0:
                    return None
                self._changed.wait(min(remaining_s, _LONGEST_WAIT_S))
            arrival = self._waiting.popleft()
            self._waiting_bytes -= len(arrival.payload or b"")
            self._changed.notify_all()
            return arrival

    def close(self, error: Exception | None = None) -> None:
        """What is already waiting can still be taken."""
        with self._changed:
            self.is_closed, self.error = True, self.error or error
            self._changed.notify_all()

    def _has_room(self) -> bool:
        return len(self._waiting) < MAX_WAITING_MESSAGES and self._waiting_bytes < _MAX_WAITING_BYTES
