"""Lets Python prepare the next piece of work while Neo4j is busy with the last."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from graph_service.telemetry import carried

T = TypeVar("T")
R = TypeVar("R")


def prefetched(items: Iterator[T]) -> Iterator[T]:
    fetch = carried(lambda: next(items, None))
    with ThreadPoolExecutor(1) as worker:
        upcoming = worker.submit(fetch)
        while (item := upcoming.result()) is not None:
            upcoming = worker.submit(fetch)
            yield item


def mapped_ahead(work: Callable[[T], R], items: Iterable[T], lanes: int) -> Iterator[R]:
    """As `map`, with no more than `lanes` items under way or waiting to be taken."""
    if lanes == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(lanes) as workers:
        started: deque[Future[R]] = deque()
        for item in items:
            started.append(workers.submit(copy_context().run, work, item))
            if len(started) == lanes:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
