"""Jobs' files, in chunks in the store, so that they reach a worker on any machine."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from graph_service.errors import BadInput, Unavailable
from graph_service.job_store.connection import Connection
from graph_service.job_store.job import ENDED
from graph_service.job_store.tables import chunks, jobs

INPUT = 0

# Each transaction is short, so that a large file never keeps a worker from saying that it is alive.
_CHUNK_BYTES = 2**20
_TOGETHER = 16
_UNCLAIMED_S = 86_400


class Files:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def put(self, job: str, turn: int, files: Mapping[str, Path]) -> None:
        self._require_room(sum(path.stat().st_size for path in files.values()))
        batch: list[dict[str, Any]] = []
        for name, path in files.items():
            with path.open("rb") as file:
                described = {"job": job, "turn": turn, "name": name, "modified": os.fstat(file.fileno()).st_mtime}
                content: bytes | None = file.read(_CHUNK_BYTES)
                while content is not None:
                    batch.append(described | {"content": content})
                    if len(batch) == _TOGETHER:
                        self._insert(batch)
                    content = file.read(_CHUNK_BYTES) or None
        self._insert(batch)

    def read(self, job: str, turn: int, name: str) -> bytes:
        return b"".join(chunk.content for chunk in self._chunks(job, turn) if chunk.name == name)

    def save(self, job: str, turn: int, folder: Path) -> list[Path]:
        saved: dict[Path, float] = {}
        for chunk in self._chunks(job, turn):
            path = folder / chunk.name
            if not path.is_relative_to(folder) or ".." in Path(chunk.name).parts:
                raise BadInput(f"Job {job} has a file that lies outside its folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab" if path in saved else "wb") as file:
                file.write(chunk.content)
            saved[path] = chunk.modified
        for path, modified in saved.items():
            os.utime(path, (modified, modified))
        return list(saved)

    def remove(self, job: str, turn: int | None = None) -> None:
        self._remove(chunks.c.job == job, sa.true() if turn is None else chunks.c.turn == turn)

    def remove_unneeded(self) -> None:
        """What a process left that was killed while it submitted or ended a job."""
        owner = sa.exists().where(jobs.c.id == chunks.c.job)
        is_unneeded = jobs.c.state.in_(ENDED) & ((jobs.c.state != "succeeded") | (jobs.c.turn != chunks.c.turn))
        self._remove(owner.where(is_unneeded) | (~owner & (chunks.c.stored < self._connection.now() - _UNCLAIMED_S)))

    def _require_room(self, size: int) -> None:
        """Beforehand, since SQLite needs room even to delete, and Neo4j may share the disk."""
        if (file := self._connection.file) and size > _CHUNK_BYTES:
            free, needed = shutil.disk_usage(file).free, size + 4 * _TOGETHER * _CHUNK_BYTES
            if free < needed:
                raise Unavailable(
                    f"The disk of the job store ({file}) is too full: this job needs {needed / 1e6:,.0f} MB, "
                    f"and {free / 1e6:,.0f} MB are free."
                )

    def _insert(self, batch: list[dict[str, Any]]) -> None:
        if batch:
            with self._connection.transaction() as transaction:
                transaction.execute(chunks.insert().values(stored=self._connection.now()), batch)
            batch.clear()

    def _chunks(self, job: str, turn: int) -> Iterator[sa.Row[Any]]:
        for numbers in self._numbers(chunks.c.job == job, chunks.c.turn == turn):
            with self._connection.transaction() as transaction:
                chosen = chunks.select().where(chunks.c.number.in_(numbers), chunks.c.job == job)
                rows = transaction.execute(chosen.order_by(chunks.c.number)).all()
            yield from rows

    def _remove(self, *conditions: sa.ColumnElement[bool]) -> None:
        for numbers in self._numbers(*conditions):
            with self._connection.transaction() as transaction:
                transaction.execute(chunks.delete().where(chunks.c.number.in_(numbers), *conditions))

    def _numbers(self, *conditions: sa.ColumnElement[bool]) -> list[list[int]]:
        with self._connection.transaction() as transaction:
            found = list(transaction.scalars(sa.select(chunks.c.number).where(*conditions).order_by(chunks.c.number)))
        return [found[start : start + _TOGETHER] for start in range(0, len(found), _TOGETHER)]
