"""Adding, reading, cancelling and erasing jobs. What a worker does to them is in turns.py."""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from graph_service.errors import BadInput, Unavailable
from graph_service.job_store.connection import Connection
from graph_service.job_store.files import INPUT, Files
from graph_service.job_store.job import ACTIVE, ENDED, Job, Line, Scope
from graph_service.job_store.tables import jobs, lines, workers

if TYPE_CHECKING:
    from graph_service.job_store.queue import Queue

MAX_ACTIVE = 10_000

_SHOWN = [jobs.c[each.name] for each in fields(Job)]
_STOPPING_S = 60


class Store:
    def __init__(self, url: str) -> None:
        self.connection = Connection(url)
        self.files = Files(self.connection)

    @cached_property
    def queue(self) -> "Queue":
        """Only what queues a job waits for DBOS to be imported."""
        from graph_service.job_store.queue import Queue

        return Queue(self.connection)

    def add(self, id: str, files: Mapping[str, Path], **stated: Any) -> None:
        """The job and its place in the queue are one transaction, which follows its files."""
        if self._rows(sa.select(sa.func.count()).where(jobs.c.state.in_(ACTIVE)))[0][0] >= MAX_ACTIVE:
            raise Unavailable(f"{MAX_ACTIVE:,} jobs are already queued. Wait for some, or start more workers.")
        queue = self.queue
        try:
            self.files.put(id, INPUT, files)
            with self.connection.transaction() as transaction:
                now = self.connection.now()
                transaction.execute(jobs.insert().values(id=id, submitted=now, changed=now, **stated))
                if stated["state"] == "queued":
                    queue.add(transaction, id, stated["kind"], 1)
        except BaseException:
            with suppress(Unavailable):
                if self.get(id, None) is None:  # a commit may have worked, though its reply was lost
                    self.files.remove(id)
                    self.connection.scrub()
            raise

    def get(self, id: str, scope: Scope | None) -> Job | None:
        found = self._rows(sa.select(*_SHOWN).where(jobs.c.id == id, _within(scope)))
        return _job(found[0]) if found else None

    def newest(
        self, scope: Scope | None, *, world: str | None, states: Sequence[str], before: str | None, limit: int,
        context: str | None = None, only_tasks: bool = False,
    ) -> list[Job]:  # fmt: skip
        conditions = [
            _within(scope),
            *([jobs.c.world == world] if world is not None else []),
            *([jobs.c.state.in_(states)] if states else []),
            *([jobs.c.id < before] if before else []),
            *([jobs.c.context == context] if context else []),
            *([jobs.c.context.is_not(None)] if only_tasks else []),
        ]
        return list(
            map(_job, self._rows(sa.select(*_SHOWN).where(*conditions).order_by(jobs.c.id.desc()).limit(limit)))
        )

    def lines(self, id: str, after: int) -> list[Line]:
        chosen = sa.select(lines.c.number, lines.c.text).where(lines.c.job == id, lines.c.number > after)
        return [Line(*row) for row in self._rows(chosen.order_by(lines.c.number))]

    def stored(self, id: str) -> sa.Row[Any] | None:
        return next(iter(self._rows(jobs.select().where(jobs.c.id == id))), None)

    def counts(self) -> dict[tuple[str, ...], int]:
        counted = sa.select(jobs.c.kind, jobs.c.state, sa.func.count()).group_by(jobs.c.kind, jobs.c.state)
        return {(kind, state): count for kind, state, count in self._rows(counted)}

    def living_workers(self) -> dict[str, list[str]]:
        """With the kinds that each takes."""
        alive = sa.select(workers.c.id, workers.c.kinds).where(workers.c.alive_until > self.connection.now())
        return {row.id: row.kinds for row in self._rows(alive)}

    def resume(self, waiting: sa.Row[Any], files: Mapping[str, Path], **changes: Any) -> None:
        queue, turn = self.queue, waiting.turn + 1
        self.files.put(waiting.id, INPUT, files)
        still_waiting = jobs.c.id == waiting.id, jobs.c.turn == waiting.turn, jobs.c.state == "waiting"
        changes |= {"state": "queued", "turn": turn, "result": None, "changed": self.connection.now()}
        with self.connection.transaction() as transaction:
            if not transaction.execute(jobs.update().where(*still_waiting).values(**changes)).rowcount:
                raise BadInput(f"Job {waiting.id} is no longer waiting for a reply.")
            queue.add(transaction, waiting.id, waiting.kind, turn)

    def cancel(self, id: str) -> None:
        self._stop(jobs.c.id == id)

    def erase(self, world: str, mentioning: str | None) -> None:
        of_world = jobs.c.world == world
        if mentioning is None:
            self._stop(of_world)
            self._remove([id for (id,) in self._rows(sa.select(jobs.c.id).where(of_world))])
        else:
            word = re.compile(rf"(?<![\w-]){re.escape(mentioning)}(?![\w-])")
            texts = sa.select(jobs.c.id, jobs.c.title, jobs.c.orders, jobs.c.reason, jobs.c.result, jobs.c.conversation)
            at_rest = self._rows(texts.where(of_world, jobs.c.state.not_in(ACTIVE)))
            self._remove([id for id, *said in at_rest if _mentions([said, self.lines(id, 0)], word)])
        self.connection.scrub()

    def remove_older_than(self, seconds: float) -> None:
        old = jobs.c.state.not_in(ACTIVE), jobs.c.changed < self.connection.now() - seconds
        self._remove([id for (id,) in self._rows(sa.select(jobs.c.id).where(*old))])
        self.files.remove_unneeded()

    def _stop(self, chosen: sa.ColumnElement[bool]) -> None:
        """Returns once none of them is running."""
        changes = {"state": "cancelled", "orders": None, "result": None, "changed": self.connection.now()}
        with self.connection.transaction() as transaction:
            cancelling = jobs.update().where(chosen, jobs.c.state.not_in(ENDED)).values(is_parked=False, **changes)
            cancelled = list(transaction.scalars(cancelling.returning(jobs.c.id)))
        deadline = time.monotonic() + _STOPPING_S
        while running := self._rows(sa.select(jobs.c.id).where(chosen, jobs.c.worker.in_(self.living_workers()))):
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"Job {running[0].id} is cancelled, but its worker has not yet stopped it. Try again."
                )
            time.sleep(0.05)
        for id in cancelled:
            self.files.remove(id)

    def _remove(self, ids: Sequence[str]) -> None:
        for id in ids:
            self.files.remove(id)
            with self.connection.transaction() as transaction:
                transaction.execute(jobs.delete().where(jobs.c.id == id))

    def _rows(self, query: sa.Executable) -> Sequence[Any]:
        with self.connection.transaction() as transaction:
            return transaction.execute(query).all()


@cache
def store_at(url: str) -> Store:
    return Store(url)


def _within(scope: Scope | None) -> sa.ColumnElement[bool]:
    if scope is None:
        return sa.true()
    return jobs.c.world.in_(scope.worlds) | (jobs.c.world.is_(None) & (jobs.c.submitter == scope.submitter))


def _job(row: sa.Row[Any]) -> Job:
    times: dict[str, Any] = {name: datetime.fromtimestamp(getattr(row, name), UTC) for name in ("submitted", "changed")}
    return Job(**row._asdict() | times)


def _mentions(value: object, word: re.Pattern[str]) -> bool:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return any(_mentions(each, word) for each in value)
    return isinstance(value, str) and word.search(value) is not None
