"""Who is calling, and what they may do. Every door opens a world through its `Caller`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from graph_service.database.confined import ConfinedDatabase
from graph_service.database.connection import Database
from graph_service.errors import Forbidden
from graph_service.world import World

CALLER = "groundgraph.caller"
"""Its key in the ASGI scope. In the GraphQL context it is "caller"."""


@dataclass(frozen=True)
class Caller:
    """It holds no secret, so it can be stored with a job."""

    id: str
    """Of its token, or "owner" where none is needed."""
    may_write: bool
    worlds: tuple[str, ...] | None
    """None stands for every world."""

    def world(self, name: str, database: Database, *, writing: bool = False) -> World:
        if writing:
            self.require_write()
        self.require_world(name)
        return World(name, self.database(database))

    def database(self, whole: Database) -> Database:
        """One in which other worlds can be neither read, written, listed nor suggested."""
        return whole if self.worlds is None else _confined(whole, tuple(self.worlds))

    def may_see(self, world: str) -> bool:
        return self.worlds is None or world in self.worlds

    def require_world(self, world: str) -> None:
        if not self.may_see(world):
            raise Forbidden.of_world(world, self.worlds or ())

    def require_write(self) -> None:
        if not self.may_write:
            raise Forbidden("This token only reads. Use one made with `groundgraph tokens create NAME --write`.")

    def require_every_world(self, what: str) -> None:
        """For what belongs to no one world, or can reach any."""
        if self.worlds is not None:
            raise Forbidden.of_every_world(what, self.worlds)


OWNER = Caller("owner", may_write=True, worlds=None)


def caller_of(scope: Mapping[str, Any]) -> Caller:
    """`Guard` puts it there. A route that is open to all has none, and so can open no world."""
    caller = scope.get(CALLER)
    if not isinstance(caller, Caller):
        raise Forbidden("This needs a token. Send it as `Authorization: Bearer TOKEN`.")
    return caller


def context_of(database: Database, caller: Caller = OWNER) -> dict[str, Any]:
    """For a GraphQL operation."""
    return {"database": caller.database(database), "caller": caller}


# Kept, because what is cached of a world is cached for the database through which it was read.
_confined = lru_cache(maxsize=256)(ConfinedDatabase)
