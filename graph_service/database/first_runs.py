"""Neo4j plans a new query on every thread that sends it meanwhile, so a crowd of callers would multiply that work."""

import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class FirstRuns:
    """For reads only: a write could wait for a lock that a waiting caller holds."""

    def __init__(self) -> None:
        self._ended: dict[str, threading.Event] = {}

    def in_turn(self, query: str, run: Callable[[], T]) -> T:
        """Runs it, once the first caller of that query has its reply or its error."""
        if (ended := self._ended.get(query)) is None:
            own = threading.Event()
            if (ended := self._ended.setdefault(query, own)) is own:
                try:
                    return run()
                except BaseException:
                    self._ended.pop(query, None)
                    raise
                finally:
                    own.set()
        ended.wait()
        return run()

    def forget(self) -> None:
        """A server that has restarted has lost its plans."""
        self._ended.clear()
