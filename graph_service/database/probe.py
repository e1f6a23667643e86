"""Whether the database can be used now, asked so that no caller waits long and many callers ask it once."""

import logging
import threading
import time
from concurrent.futures import Future

from graph_service.database import migrations
from graph_service.database.connection import Database

_GIVE_UP_S = 15
"""A question that has hung this long is asked again, on another connection."""


class Probe:
    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._asked: Future[str | None] | None = None
        self._asked_at, self._was_usable = 0.0, True

    def fault(self) -> Future[str | None]:
        """Why it cannot be used, in words that anyone may read, or None."""
        with self._lock:
            if self._asked is None or self._asked.done() or time.monotonic() - self._asked_at > _GIVE_UP_S:
                self._asked, self._asked_at = Future(), time.monotonic()
                self._asked.set_running_or_notify_cancel()  # so that one caller who leaves cannot cancel it for all
                threading.Thread(target=self._answer, args=(self._asked,), name="probe", daemon=True).start()
            return self._asked

    def _answer(self, asked: Future[str | None]) -> None:
        try:
            stored = [row["format"] for row in self._database.run("reads/store_format")]
            fault = detail = None if stored == [migrations.newest_format()] else "The store is not of this release."
        except Exception as error:  # whatever it is, those who wait must hear
            fault, detail = "Neo4j cannot be reached.", str(error)
        if fault and self._was_usable:
            logging.getLogger(__name__).warning("Not ready: %s", detail)
        elif not fault and not self._was_usable:
            logging.getLogger(__name__).info("Ready again.")
        self._was_usable = fault is None
        asked.set_result(fault)
