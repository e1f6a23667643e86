"""The event logs that a channel can follow, and its place in one."""

from typing import Any

from graph_service.database.connection import Database, Row, raise_if_misnamed
from graph_service.reasoning.watch import events as of_models
from graph_service.safety import events as of_worlds

Event = of_worlds.Event | of_models.ModelEvent


class WorldLog:
    def __init__(self, database: Database, world: str, channel: str) -> None:
        self._database, self._world, self._which = database, world, {"world": world, "name": channel}

    def last_number(self) -> int:
        """Raises NotFound while there is no such world."""
        raise_if_misnamed(self._database, world=self._world)
        return of_worlds.last_event_number(self._database, self._world)

    def after(self, number: int, limit: int) -> list[of_worlds.Event]:
        return of_worlds.events_after(self._database, self._world, number, limit)

    def place(self) -> list[Row]:
        return self._database.run("reads/channel", **self._which)

    def open(self, delivered: int) -> None:
        _write(self._database, "writes/open_channel", delivered=delivered, **self._which)

    def advance(self, delivered: int, sent_us: int | None = None) -> None:
        _write(self._database, "writes/channel_progress", delivered=delivered, sent_us=sent_us, **self._which)


class ModelLog:
    def __init__(self, database: Database, channel: str) -> None:
        self._database, self._channel = database, channel

    def last_number(self) -> int:
        return of_models.last_event_number(self._database)

    def after(self, number: int, limit: int) -> list[of_models.ModelEvent]:
        return of_models.events_after(self._database, number, limit)

    def place(self) -> list[Row]:
        return self._database.run("models/channel", name=self._channel)

    def open(self, delivered: int) -> None:
        _write(self._database, "models/open_channel", name=self._channel, delivered=delivered)

    def advance(self, delivered: int, sent_us: int | None = None) -> None:
        _write(self._database, "models/channel_progress", name=self._channel, delivered=delivered, sent_us=sent_us)


def _write(database: Database, query: str, **parameters: Any) -> None:
    database.write(lambda transaction: transaction.run(query, **parameters))
