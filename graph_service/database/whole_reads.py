"""Makes a read see all of a write or none of it.

Neo4j shows a commit to readers piece by piece, so a check could find one frame's outcomes gone and the next not yet
there. Two things tell whether that may have happened. A read that is given a bookmark waits until all up to it is
wholly applied; and the bookmark that it returns covers every commit that had begun to be applied by its end.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import cache
from time import monotonic
from typing import Any, NamedTuple

from neo4j import Bookmarks, Record
from neo4j.exceptions import ClientError

Read = Callable[[Bookmarks | None], tuple[list[Record], Bookmarks]]
"""Runs a query once all up to a bookmark is applied, and gives its rows and the newest bookmark."""

_REWRITTEN_NODES = re.compile(r":(Entity|State|Frame|Outcome|Rule|Zone)\b")
# No answer rests on the viewer's pictures or on edges, and they are too long and frequent to hold writers up for.
_MAY_BE_TORN = ("views/", "reads/neighbours", "reads/still_boxes")
_MARK_LASTS_S = 0.05
_PATIENCE_S = 0.25
_MOST_WORLDS = 1000


class _Mark(NamedTuple):
    version: int | None
    history_version: int | None
    bookmarks: Bookmarks
    made_s: float


@cache
def can_be_torn(name: str, text: str) -> bool:
    return not name.startswith(_MAY_BE_TORN) and _REWRITTEN_NODES.search(text) is not None


def is_of_the_present(name: str, parameters: Mapping[str, Any]) -> bool:
    """Such a read is disturbed by every frame, where one of history is disturbed only when that is rewritten."""
    return name == "reads/entities" or parameters.get("at", "") is None


class WholeReads:
    def __init__(self, versions: Callable[[str], Read], lock: Callable[[str], AbstractContextManager[object]]) -> None:
        self._versions = versions
        self._lock = lock
        self._marks: dict[str, _Mark] = {}

    def run(self, world: str, read: Read, *, of_the_present: bool) -> list[Record]:
        """Reads again if the world changed meanwhile. If it keeps changing, its writers have to wait."""
        before, give_up_s = self._marks.get(world), None
        # An old mark is as safe as a new one, but likelier to waste a read.
        if before is None or monotonic() - before.made_s > _MARK_LASTS_S:
            before = self._mark(world, None)
        while give_up_s is None or monotonic() < give_up_s:
            rows, newest = _unless_it_stumbles(read, before.bookmarks)
            if newest is not None and newest.raw_values == before.bookmarks.raw_values:
                self._marks[world] = before._replace(made_s=monotonic())
                return rows
            after = self._mark(world, newest)
            watched = "version" if of_the_present else "history_version"
            if newest is not None and getattr(after, watched) == getattr(before, watched):
                return rows
            # The first try does not count, as it may have been slow only in being planned.
            before, give_up_s = after, give_up_s or monotonic() + _PATIENCE_S
        with self._lock(world):
            return read(None)[0]

    def forget(self) -> None:
        """After a write, which would otherwise cost the next read a second try."""
        self._marks.clear()

    def _mark(self, world: str, bookmarks: Bookmarks | None) -> _Mark:
        [(version, history_version)], newest = self._versions(world)(bookmarks)
        if len(self._marks) > _MOST_WORLDS:
            self.forget()
        mark = self._marks[world] = _Mark(version, history_version, newest, monotonic())
        return mark


def _unless_it_stumbles(read: Read, bookmarks: Bookmarks) -> tuple[list[Record], Bookmarks | None]:
    """A node that is deleted under a query can fail it in many ways. A real fault comes again under the lock."""
    try:
        return read(bookmarks)
    except ClientError as error:
        if not error.code.startswith("Neo.ClientError.Statement."):
            raise
        return [], None
