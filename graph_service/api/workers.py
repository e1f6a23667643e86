"""The one bounded pool of threads in which blocking work is done."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import partial
from typing import ParamSpec, TypeVar

from graph_service.telemetry import carried

P = ParamSpec("P")
T = TypeVar("T")

cancellation: ContextVar[threading.Event] = ContextVar("cancellation")

_WORKERS = ThreadPoolExecutor(16, thread_name_prefix="graphql")


async def in_worker(work: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_WORKERS, partial(carried(work), *arguments, **options))


async def in_cancellable_worker(work: Callable[[], T]) -> T:
    """A thread cannot be stopped from outside, so `work` finds in `cancellation` an event that tells it to stop."""
    context, cancelled = copy_context(), threading.Event()
    context.run(cancellation.set, cancelled)
    try:
        return await in_worker(context.run, work)
    finally:
        cancelled.set()
