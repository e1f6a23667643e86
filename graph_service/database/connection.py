"""The one place that runs Cypher."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, Protocol, TypeVar

import neo4j
from neo4j import exceptions as neo4j_errors

from graph_service.database import halting, library, migrations, read_only, whole_reads
from graph_service.database.deferred import DeferredWrites
from graph_service.database.embedded import EmbeddedServer
from graph_service.database.first_runs import FirstRuns
from graph_service.errors import BadInput, GroundgraphError, NotFound, Unavailable
from graph_service.settings import Settings
from graph_service.telemetry.queries import ObservedQuery
from perception.wording import quoted

Row = neo4j.Record
T = TypeVar("T")

_CONNECTION_LOST = (neo4j_errors.ServiceUnavailable, neo4j_errors.SessionExpired)

# With no handler, Python prints the driver's note of each retried transaction, though the retry succeeds.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Queries(Protocol):
    """A database or one transaction in it: whatever can run a query from `cypher/`."""

    def run(self, name: str, /, **parameters: Any) -> list[Row]: ...


class Transaction:
    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction

    def run(self, name: str, /, **parameters: Any) -> list[Row]:
        with ObservedQuery(name):
            return list(self._transaction.run(_text(name, parameters), _unprinted(parameters)))


class Database:
    """A migrated store: the server at NEO4J_URI, or else the embedded one, started if need be. Thread-safe."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings.from_environment()
        self._reconnecting = threading.Lock()
        self._first_runs = FirstRuns()
        self._whole_reads = whole_reads.WholeReads(
            lambda world: partial(self._read, "reads/versions", {"world": world}), self._lock_of
        )
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self.deferred = DeferredWrites(
            lambda query, world, rows: self.write(lambda transaction: transaction.run(query, world=world, rows=rows))
        )
        self._driver = self._connect()
        try:
            with self._own_errors():
                try:
                    self._migrate()
                except neo4j_errors.DatabaseError as error:
                    self._restart_if_halted(error)
                    self._migrate()
        except GroundgraphError:
            self.close()
            raise

    def run(self, name: str, /, **parameters: Any) -> list[Row]:
        """Runs a query that only reads, and sees no write in part. With a parameter `at`, it reads the past."""
        read, world = partial(self._read, name, parameters), parameters.get("world")

        def attempt() -> list[Row]:
            if world is None or not whole_reads.can_be_torn(name, _text(name, parameters)):
                return read(None)[0]
            return self._whole_reads.run(world, read, of_the_present=whole_reads.is_of_the_present(name, parameters))

        with self._own_errors():
            try:
                return attempt()
            except (*_CONNECTION_LOST, neo4j_errors.TransientError):
                self._first_runs.forget()
                self._revive()
            except neo4j_errors.DatabaseError as error:
                self._restart_if_halted(error)
            self._whole_reads.forget()
            return attempt()

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Runs `work` in one transaction. It may be run again, so it must change nothing outside the database."""
        halting.require_room(self.settings)
        with self._own_errors():
            try:
                return self._write(work)
            except _CONNECTION_LOST:
                if self.settings.neo4j_uri:
                    raise
                self._revive()
            except neo4j_errors.DatabaseError as error:
                self._restart_if_halted(error)
            return self._write(work)

    def run_own_cypher(self, query: str, parameters: dict[str, Any], *, may_write: bool) -> list[Row]:
        """Runs a query that the owner of the database typed."""
        # Beforehand, since a query that may have written cannot be tried again.
        self._revive()
        with self._own_errors(), self._session(neo4j.WRITE_ACCESS if may_write else neo4j.READ_ACCESS) as session:
            try:
                with ObservedQuery("own"):
                    return list(session.run(query, parameters))
            except neo4j_errors.AuthError:
                raise
            except neo4j_errors.ClientError as error:
                if error.code == "Neo.ClientError.Statement.AccessMode":
                    raise BadInput("This query writes. Pass --write (may_write=True in Python) to allow it.") from error
                raise BadInput(error.message) from error

    def read_untrusted(
        self, query: str, parameters: Mapping[str, Any], *, limit: int = 1000, seconds: float = 10
    ) -> read_only.Rows:
        """Runs a query from a remote caller or a model. Raises BadInput unless it only reads this graph."""
        self._revive()
        with (
            ObservedQuery("untrusted"),
            self._own_errors(),
            self._session(neo4j.READ_ACCESS, fetch_size=min(max(limit, 0) + 1, read_only.ROWS_AT_ONCE)) as session,
        ):
            return read_only.read(session, self.settings.neo4j_database, query, parameters, limit, seconds)

    def require_world(self, name: str) -> None:
        """Raises if the world is out of reach, as it can be of a `ConfinedDatabase`."""

    def lending(self, name: str) -> AbstractContextManager[None]:
        """Brings a world that was made for one task within reach."""
        return nullcontext()

    def close(self) -> None:
        self.deferred.finish()
        self._driver.close()

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _migrate(self) -> None:
        with self._session(neo4j.WRITE_ACCESS) as session:
            migrations.migrate(session)

    def _restart_if_halted(self, error: neo4j_errors.DatabaseError) -> None:
        """Or else raises the error."""
        if error.code != halting.NOT_STARTED or not halting.can_be_restarted(self.settings):
            raise error
        # Another thread or process may have restarted it by now.
        with self._reconnecting, suppress(*_CONNECTION_LOST):
            try:
                self._migrate()
            except neo4j_errors.DatabaseError:
                halting.note_halt(self.settings)
                EmbeddedServer(self.settings).stop()
        self._revive()

    def _read(
        self, name: str, parameters: dict[str, Any], after: neo4j.Bookmarks | None
    ) -> tuple[list[Row], neo4j.Bookmarks]:
        text = _text(name, parameters)

        def run() -> tuple[list[Row], neo4j.Bookmarks]:
            with ObservedQuery(name), self._session(neo4j.READ_ACCESS, after=after) as session:
                return list(session.run(text, _unprinted(parameters))), session.last_bookmarks()

        return self._first_runs.in_turn(text, run)

    def _write(self, work: Callable[[Transaction], T]) -> T:
        with ObservedQuery("transaction"), self._session(neo4j.WRITE_ACCESS) as session:
            result = session.execute_write(lambda transaction: work(Transaction(transaction)))
        self._whole_reads.forget()
        return result

    @contextmanager
    def _lock_of(self, world: str) -> Iterator[None]:
        with self._session(neo4j.WRITE_ACCESS) as session, session.begin_transaction() as transaction:
            with ObservedQuery("writes/hold_world"):
                transaction.run(library.query_text("writes/hold_world"), world=world).consume()
            yield
            transaction.rollback()

    def _session(self, access: str, fetch_size: int = -1, after: neo4j.Bookmarks | None = None) -> neo4j.Session:
        return self._driver.session(
            database=self.settings.neo4j_database,
            default_access_mode=access,
            fetch_size=fetch_size,
            bookmarks=after,
            # In a cluster, bookmarks make a read wait for the writes before it.
            bookmark_manager=self._bookmarks if self.settings.neo4j_uri else None,
        )

    def _connect(self) -> neo4j.Driver:
        settings = self.settings
        if settings.neo4j_uri:
            uri = settings.neo4j_uri
            auth = (settings.neo4j_username, settings.neo4j_password) if settings.neo4j_password else None
        else:
            address = EmbeddedServer(settings).ensure_running()
            uri, auth = address.bolt, (address.username, address.password_file.read_text(encoding="utf-8").strip())
        try:
            return neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                connection_timeout=10,
                # Nobody but us restarts the embedded server, so waiting long for it is no use.
                max_transaction_retry_time=30 if settings.neo4j_uri else 2,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (neo4j_errors.ConfigurationError, ValueError) as error:
            raise BadInput(f"NEO4J_URI must look like bolt://host:7687 or neo4j+s://host. {error}") from error

    def _revive(self) -> None:
        """The embedded server may have been stopped, and may come back on another port."""
        if not self.settings.neo4j_uri:
            with self._reconnecting:
                try:
                    self._driver.verify_connectivity()
                except (neo4j_errors.DriverError, neo4j_errors.Neo4jError):
                    self._driver, lost = self._connect(), self._driver
                    lost.close()

    @contextmanager
    def _own_errors(self) -> Iterator[None]:
        where = f"Neo4j at {self.settings.neo4j_uri}" if self.settings.neo4j_uri else "The embedded Neo4j"
        try:
            yield
        except UnicodeEncodeError as error:
            raise BadInput(f"{quoted(error.object)} holds half of a surrogate pair. Remove that character.") from error
        except neo4j_errors.AuthError as error:
            raise Unavailable(f"{where} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.") from error
        except _CONNECTION_LOST as error:
            raise Unavailable(f"{where} cannot be reached. Check that it is running. ({error})") from error
        except (neo4j_errors.DriverError, neo4j_errors.Neo4jError) as error:
            if getattr(error, "code", None) in halting.CODES:
                halting.note_halt(self.settings)
                raise halting.explained(self.settings) from error
            raise Unavailable(f"{where} failed: {str(error).splitlines()[0]}") from error


def call(queries: Queries, procedure: str, /, **arguments: Any) -> list[list[Any]]:
    """Calls `ground.PROCEDURE` by sending its text, so the server needs no plugin. A row has its columns in order."""
    declared = library.procedures()[procedure]
    arguments = {parameter.name: None for parameter in declared.parameters} | arguments
    rows: list[list[Any]] = queries.run(declared.query_name, **arguments)[0][0]
    if not rows:
        raise_if_misnamed(queries, **arguments)
    return rows


def raise_if_misnamed(queries: Queries, /, **arguments: Any) -> None:
    """Raises if the world, an id or the label among the arguments is unknown, with the near matches."""
    world, at = arguments.get("world"), arguments.get("at")
    for row in queries.run(library.WHY_EMPTY, world=world, at=at, arguments=arguments):
        raise (NotFound if row["not_found"] else BadInput)(row["problem"])


class _UnprintedList(list[Any]):
    def __repr__(self) -> str:
        return f"[{len(self)} items]"


def _unprinted(parameters: dict[str, Any]) -> dict[str, Any]:
    """The driver prints each parameter for its debug log even while that is off, which takes longer than sending it."""
    return {name: _UnprintedList(value) if type(value) is list else value for name, value in parameters.items()}


def _text(name: str, parameters: dict[str, Any]) -> str:
    needs, past = parameters.get("needs"), parameters.get("at") is not None
    if name.startswith("procedures/"):
        return library.text_for_one_row(name, past=past)
    return library.query_text(name, past=past, needs=None if needs is None else frozenset(needs))
