"""Writes that nobody waits for: small ones sent together a moment later, and upkeep on a thread of its own."""

import atexit
import logging
import threading
from collections.abc import Callable
from typing import Any

from graph_service.errors import GroundgraphError

_DELAY_S = 0.5
_MOST_WAITING = 500


class DeferredWrites:
    def __init__(self, write: Callable[[str, str, list[Any]], object]) -> None:
        """`write` takes the name of a query, a world and its rows."""
        self._write = write
        self._waiting: list[tuple[str, str, Any]] = []
        self._adding, self._flushing = threading.Lock(), threading.Lock()
        self._upkeep: dict[str, threading.Thread] = {}

    def start(self, name: str, upkeep: Callable[[], object]) -> None:
        """For what is asked for again and again: it is skipped while it still runs, and may fail."""

        def run() -> None:
            try:
                upkeep()
            except GroundgraphError as error:
                logging.getLogger(__name__).info("The %s were not refreshed. %s", name, error)
            finally:
                with self._adding:
                    del self._upkeep[name]

        with self._adding:
            if name not in self._upkeep:
                self._upkeep[name] = threading.Thread(target=run, name=name)
                self._upkeep[name].start()

    def finish(self) -> None:
        with self._adding:
            running = list(self._upkeep.values())
        for thread in running:
            thread.join()
        self.flush()

    def add(self, query: str, world: str, row: Any) -> None:
        with self._adding:
            self._waiting.append((query, world, row))
            count = len(self._waiting)
            if count == 1:
                atexit.register(self.flush)
                timer = threading.Timer(_DELAY_S, self.flush)
                timer.daemon = True
                timer.start()
        if count >= _MOST_WAITING:
            self.flush()

    def flush(self) -> None:
        with self._flushing:
            with self._adding:
                waiting, self._waiting = self._waiting, []
            batches: dict[tuple[str, str], list[Any]] = {}
            for query, world, row in waiting:
                batches.setdefault((query, world), []).append(row)
            for (query, world), rows in batches.items():
                try:
                    self._write(query, world, rows)
                except GroundgraphError as error:
                    logging.getLogger(__name__).warning(
                        '%d records of "%s" were not stored. %s', len(rows), world, error
                    )
            with self._adding:
                if not self._waiting:
                    atexit.unregister(self.flush)
