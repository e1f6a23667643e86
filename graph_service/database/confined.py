"""A database as it looks to a caller who may reach only some worlds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

from graph_service.database import library
from graph_service.database.connection import Database, Row, Transaction
from graph_service.errors import Forbidden

T = TypeVar("T")


class ConfinedDatabase(Database):
    """Every query names its world as `$world`, so one check here holds for all that is built on top."""

    def __init__(self, whole: Database, worlds: Sequence[str]) -> None:
        self._whole, self._worlds = whole, list(worlds)
        self._lent: set[str] = set()
        self.settings, self.deferred = whole.settings, whole.deferred

    def require_world(self, name: str) -> None:
        if name not in self._worlds and name not in self._lent:
            raise Forbidden.of_world(name, self._worlds)

    @contextmanager
    def lending(self, name: str) -> Iterator[None]:
        self._lent.add(name)
        try:
            yield
        finally:
            self._lent.discard(name)

    def run(self, name: str, /, **parameters: Any) -> list[Row]:
        return self._whole.run(name, **self.confine(name, parameters))

    def write(self, work: Callable[[Transaction], T]) -> T:
        return self._whole.write(lambda transaction: work(_ConfinedTransaction(transaction, self)))

    def confine(self, query: str, parameters: dict[str, Any]) -> dict[str, Any]:
        """Two queries look across worlds: the list of them, and the near matches to a name that is unknown."""
        if (world := parameters.get("world")) is not None:
            self.require_world(world)
        if query == library.WHY_EMPTY:
            return parameters | {"arguments": parameters["arguments"] | {"among": self._worlds}}
        return parameters | {"among": self._worlds} if "among" in parameters else parameters

    def read_untrusted(self, query: str, parameters: Mapping[str, Any], **limits: Any) -> NoReturn:
        raise Forbidden.of_every_world("Cypher can read any world, so it", self._worlds)

    def run_own_cypher(self, query: str, parameters: dict[str, Any], *, may_write: bool) -> NoReturn:
        self.read_untrusted(query, parameters)

    def close(self) -> None:
        """The connection is not its own."""


class _ConfinedTransaction(Transaction):
    def __init__(self, whole: Transaction, database: ConfinedDatabase) -> None:
        self._whole, self._database = whole, database

    def run(self, name: str, /, **parameters: Any) -> list[Row]:
        return self._whole.run(name, **self._database.confine(name, parameters))
