"""What workers do to jobs. Each change names a turn, so a worker that was given up for dead changes nothing."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from graph_service.job_store.files import INPUT
from graph_service.job_store.job import ACTIVE, WRITING, State
from graph_service.job_store.store import Store
from graph_service.job_store.tables import jobs, lines, workers

MAX_LINES = 200
MAX_LOSSES = 10
"""A job that takes its worker down with it must not do so for ever."""

_earlier = jobs.alias("earlier")
_IS_BEHIND_ANOTHER = jobs.c.kind.in_(WRITING) & sa.exists().where(
    _earlier.c.world == jobs.c.world,
    _earlier.c.kind.in_(WRITING),
    _earlier.c.number < jobs.c.number,
    _earlier.c.state.in_(ACTIVE) | _earlier.c.worker.is_not(None),
)


class Turns:
    def __init__(self, store: Store, worker: str) -> None:
        self._store, self._connection, self._queue, self._worker = store, store.connection, store.queue, worker

    def say_alive(self, kinds: Sequence[str], for_s: float) -> None:
        until = self._connection.now() + for_s
        with self._connection.transaction() as transaction:
            own = workers.update().where(workers.c.id == self._worker)
            if not transaction.execute(own.values(alive_until=until)).rowcount:
                transaction.execute(workers.insert().values(id=self._worker, kinds=list(kinds), alive_until=until))

    def begin(self, id: str, turn: int) -> sa.Row[Any] | None:
        """None where the job has moved on, or must wait for an earlier one."""
        queued = jobs.update().where(*_of(id, turn), jobs.c.state == "queued")
        started = {"state": "running", "worker": self._worker, "changed": self._connection.now()}
        with self._connection.transaction() as transaction:
            starting = queued.where(~_IS_BEHIND_ANOTHER).values(attempts=jobs.c.attempts + 1, **started)
            job = transaction.execute(starting.returning(jobs)).first()
            if job is None:
                transaction.execute(queued.values(is_parked=True))
            return job

    def is_wanted(self, id: str, turn: int) -> bool:
        with self._connection.transaction() as transaction:
            return bool(transaction.scalar(sa.select(jobs.c.state).where(*_of(id, turn))) == "running")

    def tell(self, id: str, turn: int, texts: Sequence[str]) -> None:
        counting = jobs.update().where(*_of(id, turn)).values(lines=jobs.c.lines + len(texts), progress=texts[-1])
        with self._connection.transaction() as transaction:
            if last := transaction.scalar(counting.returning(jobs.c.lines)):
                numbered = enumerate(texts, last - len(texts) + 1)
                transaction.execute(lines.insert(), [{"job": id, "number": n, "text": text} for n, text in numbered])
                transaction.execute(lines.delete().where(lines.c.job == id, lines.c.number <= last - MAX_LINES))

    def end(self, id: str, turn: int, state: State, **outcome: Any) -> None:
        changes = {"state": state, "reason": None, "changed": self._connection.now(), **outcome}
        if state != "waiting":
            changes["orders"] = None
        with self._connection.transaction() as transaction:
            ending = jobs.update().where(*_of(id, turn), jobs.c.state.in_(ACTIVE))
            has_ended = transaction.execute(ending.values(worker=None, **changes)).rowcount
        if not has_ended:
            self._store.files.remove(id, turn)
        elif state != "waiting":
            self._store.files.remove(id, INPUT)

    def queue_again(self, id: str, turn: int, *, delay_s: float = 0, parked: bool = False, **changes: Any) -> None:
        changes |= {"state": "queued", "turn": turn + 1, "is_parked": False, "changed": self._connection.now()}
        again = jobs.update().where(*_of(id, turn), jobs.c.state.in_(ACTIVE), jobs.c.is_parked == parked)
        with self._connection.transaction() as transaction:
            if kind := transaction.scalar(again.values(worker=None, **changes).returning(jobs.c.kind)):
                self._queue.add(transaction, id, kind, turn + 1, delay_s)

    def let_go(self, id: str, turn: int) -> None:
        """Says that nothing of a cancelled job is running any more."""
        with self._connection.transaction() as transaction:
            transaction.execute(jobs.update().where(*_of(id, turn), jobs.c.state == "cancelled").values(worker=None))

    def lose(self, id: str, turn: int) -> None:
        job = self._store.stored(id)
        if job is None or job.turn != turn:
            return
        if job.state == "queued":
            self.queue_again(id, turn)
        elif job.state == "cancelled":
            self.let_go(id, turn)
        elif job.state == "running" and job.losses + 1 < MAX_LOSSES:
            self.queue_again(id, turn, losses=job.losses + 1, reason="Its worker was lost.")
        elif job.state == "running":
            self.end(id, turn, "failed", reason=f"Its worker was lost {MAX_LOSSES} times. It may need more memory.")

    def recover(self) -> None:
        """DBOS by itself takes a turn up again only when the same worker comes back."""
        with self._connection.own_errors():
            taken = self._queue.taken()
            living = self._store.living_workers()
            for id, turn, worker in taken:
                if worker not in living:
                    self.lose(id, turn)
                    self._queue.discard(id, turn)
        with self._connection.transaction() as transaction:
            transaction.execute(workers.delete().where(workers.c.alive_until < self._connection.now()))

    def unpark(self) -> None:
        next_in_line = sa.select(jobs.c.id, jobs.c.turn).where(jobs.c.state == "queued", jobs.c.is_parked)
        with self._connection.transaction() as transaction:
            found = transaction.execute(next_in_line.where(~_IS_BEHIND_ANOTHER)).all()
        for id, turn in found:
            self.queue_again(id, turn, parked=True)


def _of(id: str, turn: int) -> tuple[sa.ColumnElement[bool], ...]:
    return jobs.c.id == id, jobs.c.turn == turn
