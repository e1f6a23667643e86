"""Lets Python prepare the next piece of work while Neo4j writes the last."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from graph_service.telemetry import carried

T = TypeVar("T")


def prefetched(items: Iterator[T]) -> Iterator[T]:
    fetch = carried(lambda: next(items, None))
    with ThreadPoolExecutor(1) as worker:
        upcoming = worker.submit(fetch)
        while (item := upcoming.result()) is not None:
            upcoming = worker.submit(fetch)
            yield item
