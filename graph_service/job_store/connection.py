"""The connection to the job store, its clock, and its errors."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from graph_service.errors import BadInput, StoreTooNew, Unavailable
from graph_service.job_store import SQLITE, tables

_SETTING_UP = 0x67726F756E64
_SCRUBBING_S = 60


class Connection:
    def __init__(self, url: str, *, set_up: bool = True) -> None:
        self.url, self.file = url, Path(url.removeprefix(SQLITE)) if url.startswith(SQLITE) else None
        self.engine = _sqlite(self.file) if self.file else _postgresql(url)
        address = self.engine.url
        self.name = str(self.file or f"PostgreSQL at {address.host}:{address.port or 5432}/{address.database}")
        if set_up:
            with self.own_errors():
                self._set_up()

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self.own_errors(), self.engine.begin() as transaction:
            yield transaction

    def now(self) -> sa.ColumnElement[float]:
        """Machines' clocks differ, so they all go by PostgreSQL's."""
        return sa.literal(time.time()) if self.file else sa.cast(sa.extract("epoch", sa.func.now()), sa.Double)

    def scrub(self) -> None:
        """SQLite's log would otherwise keep what was deleted, and its size."""
        deadline = time.monotonic() + _SCRUBBING_S
        while self.file:
            with self.transaction() as transaction:
                # It raises nothing when another connection is in its way, and does not wait for another checkpoint.
                is_blocked = transaction.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            if not is_blocked:
                return
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"The log of the job store ({self.name}) still holds what was removed, since another program "
                    "is reading it. Close that, and try again."
                )
            time.sleep(0.05)

    @contextmanager
    def own_errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorcode", None) or getattr(cause, "sqlstate", None)
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE, "53100"):
                raise Unavailable(f"The disk of the job store ({self.name}) is full. Free some space.") from error
            raise Unavailable(f"The job store ({self.name}) failed: {str(cause).splitlines()[0]}") from error

    def _set_up(self) -> None:
        if self.file:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{self.file}.lock"):
                if not self.file.exists():
                    os.close(os.open(self.file, os.O_CREAT | os.O_WRONLY, 0o600))
                with self.engine.begin() as transaction:
                    if not transaction.exec_driver_sql("PRAGMA page_count").scalar():
                        transaction.exec_driver_sql("PRAGMA auto_vacuum = FULL")
                    transaction.exec_driver_sql("PRAGMA journal_mode = WAL")
                    self._create_tables(transaction)
        else:
            with self.engine.begin() as transaction:
                transaction.execute(sa.select(sa.func.pg_advisory_xact_lock(_SETTING_UP)))
                self._create_tables(transaction)

    def _create_tables(self, transaction: sa.Connection) -> None:
        tables.metadata.create_all(transaction)
        stored = transaction.scalar(sa.select(tables.formats.c.number))
        if stored is None:
            transaction.execute(tables.formats.insert().values(number=tables.FORMAT))
        elif stored > tables.FORMAT:
            raise StoreTooNew(f"The job store ({self.name}) was written by a later release. Upgrade Groundgraph.")


def _sqlite(file: Path) -> sa.Engine:
    options = {"isolation_level": "IMMEDIATE", "timeout": 30}
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(file)), connect_args=options, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "journal_size_limit = 8000000"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(url: str) -> sa.Engine:
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = None
    if address is None or address.drivername not in ("postgresql", "postgres"):
        raise BadInput(
            "GROUNDGRAPH_JOBS_URL must look like postgresql://user:password@host/database or sqlite:///FILE."
        )
    return sa.create_engine(
        address.set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": 10, "tcp_user_timeout": 20_000},
        pool_pre_ping=True,
        hide_parameters=True,
    )
