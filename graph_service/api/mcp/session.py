"""What the tools share: the database, opened on first use, and their common arguments."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Annotated

from pydantic import Field

from graph_service.api.access import Caller
from graph_service.api.choice import likely_worlds
from graph_service.api.mcp.results import MAX_ITEMS
from graph_service.database.connection import Database
from graph_service.errors import BadInput
from graph_service.world import World

WorldName = Annotated[str | None, Field(description="From list_worlds. May be left out where there is only one.")]
At = Annotated[
    str | None,
    Field(description="Read the world as it was then: ISO 8601 with an offset. By default, its newest state."),
]
Instant = Annotated[str | None, Field(description="ISO 8601 with an offset. By default, open at this end.")]
Id = Annotated[str, Field(description="An entity's exact id, as find gives it. Not a label.")]
Label = Annotated[
    str | None, Field(description='Only this kind of thing. It includes synonyms and children: "person" finds workers.')
]
Limit = Annotated[int, Field(ge=1, le=MAX_ITEMS, description="The most items to return.")]

calling: ContextVar[Caller] = ContextVar("calling")


class Worlds:
    def __init__(self, connect: Callable[[], Database], default: str | None) -> None:
        self._connect, self._default = connect, default
        self._connecting = threading.Lock()

    @property
    def database(self) -> Database:
        with self._connecting:
            return calling.get().database(self._connect())

    def named(self, name: str | None, at: str | None = None) -> World:
        names = [chosen] if (chosen := name or self._default) else likely_worlds(self.database)
        if len(names) > 1:
            raise BadInput(f"There are several worlds, so pass `world`. Among them: {', '.join(names)}.")
        calling.get().require_world(names[0])
        return World(names[0], self.database).at(at)
