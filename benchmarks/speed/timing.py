"""Loops that last a given time."""

import time
from collections.abc import Callable, Iterator, Sequence

from benchmarks.harness import milliseconds


def lasting(seconds: float) -> Iterator[None]:
    """Yields at least once."""
    end = time.perf_counter() + seconds
    yield
    while time.perf_counter() < end:
        yield


def in_turn(calls: Sequence[Callable[[], object]], seconds: float) -> list[Sequence[float]]:
    """Each call's times in ms. They are taken in turn, so that a busy moment on the machine falls on all alike."""
    return list(zip(*([milliseconds(call) for call in calls] for _ in lasting(seconds)), strict=True))


def warm_in_turn(calls: Sequence[Callable[[], object]], seconds: float) -> list[Sequence[float]]:
    in_turn(calls, seconds / 2)
    return in_turn(calls, seconds)
