"""The one bounded pool of threads in which blocking work is done."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_WORKERS = ThreadPoolExecutor(16, thread_name_prefix="graphql")


async def in_worker(work: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_WORKERS, partial(work, *arguments, **options))
