"""The way to change a world: one transaction at a time, under its lock, with whatever watches it kept in step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from graph_service import __version__
from graph_service.database.connection import Database, Transaction, raise_if_misnamed
from graph_service.errors import BadInput
from graph_service.scene.world_record import WorldRecord, check_name

T = TypeVar("T")


class Watcher(Protocol):
    """Keeps something that is derived from the scene, such as incidents, up to date."""

    def react(self, transaction: Transaction, world: WorldRecord) -> None:
        """Called in the transaction that made `world.changes`."""

    def catch_up(self, editor: "Editor", name: str) -> None:
        """Does what `react` found too long for one transaction, if anything."""


@dataclass(frozen=True)
class Editor:
    database: Database
    watcher: Watcher

    def change(self, name: str, change: Callable[[Transaction, WorldRecord], T], *, create: bool = False) -> T:
        """Runs `change` in one transaction. It may be run again, so it must change nothing outside the database."""
        check_name(name)

        def work(transaction: Transaction) -> T:
            [row] = transaction.run("writes/lock_world", world=name)
            if row["stored"]["writes"] == 1 and not create:
                raise _NoSuchWorld
            if row["being_deleted"]:
                raise BadInput(f'World "{name}" is being deleted. If that was interrupted, delete it again.')
            world = WorldRecord.from_stored(row["stored"])
            if world.vocabulary_release != __version__:
                world.publish_vocabulary(transaction)
            result = change(transaction, world)
            if world.changes.rebuilt or world.changes.everything_since_us is not None:
                world.note_history_rewritten()
            world.save(transaction)
            self.watcher.react(transaction, world)
            world.save(transaction)
            return result

        try:
            return self.database.write(work)
        except _NoSuchWorld:
            raise_if_misnamed(self.database, world=name)
            return self.change(name, change)

    def catch_up(self, name: str) -> None:
        self.watcher.catch_up(self, name)


class _NoSuchWorld(Exception):
    """Rolls back the node that locking has just created."""
