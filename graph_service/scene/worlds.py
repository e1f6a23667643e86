"""Lists, deletes and teaches whole worlds."""

from dataclasses import dataclass
from datetime import datetime

from graph_service.database.connection import Queries, Transaction, raise_if_misnamed
from graph_service.progress import progress_bar
from graph_service.scene.clock import DAWN_US, US_PER_S, optional_datetime
from graph_service.scene.editor import Editor
from graph_service.scene.vocabulary import extended
from graph_service.scene.world_record import WorldRecord

_DELETED_TOGETHER = 10_000


@dataclass(frozen=True)
class WorldSummary:
    name: str
    entities: int
    """Present or not."""
    sessions: int
    now: datetime | None
    retention_s: float | None
    unfinished_sessions: list[int]
    """Loads and undos that are running or were cut short. Until they finish, the world holds only part of them."""


def list_worlds(queries: Queries, *, after: str | None = None, limit: int = 2**62) -> list[WorldSummary]:
    return [
        WorldSummary(
            name, entities, sessions, optional_datetime(clock_us), retention_us and retention_us / US_PER_S, unfinished
        )
        for name, entities, sessions, clock_us, retention_us, unfinished in queries.run(
            "reads/worlds", after=after or "", among=None, limit=limit
        )
    ]


def delete_world(editor: Editor, name: str) -> None:
    """It is gone for readers at once. Cut short, running it again completes it."""
    editor.database.deferred.flush()
    if not editor.database.write(lambda transaction: transaction.run("writes/begin_deleting_world", world=name)):
        raise_if_misnamed(editor.database, world=name)

    def delete_some(transaction: Transaction) -> int:
        [row] = transaction.run("writes/delete_some_of_world", world=name, limit=_DELETED_TOGETHER)
        return int(row["deleted"])

    with progress_bar("Deleting", unit="nodes") as progress:
        while deleted := editor.database.write(delete_some):
            progress.update(deleted)
    editor.database.write(lambda transaction: transaction.run("writes/finish_deleting_world", world=name))


def extend_vocabulary(editor: Editor, name: str, additions: object, origin: str) -> None:
    def change(transaction: Transaction, world: WorldRecord) -> None:
        earlier, world.own_vocabulary = world.own_vocabulary, extended(world.own_vocabulary, additions, origin)
        # What a label may be is kept with the rules, so they can change where no stored label does.
        world.changes.new_labels |= world.own_vocabulary != earlier
        world.publish_vocabulary(transaction)
        if world.changes.new_labels:
            world.changes.everything_since_us, world.routes_stale = DAWN_US, world.has_routes

    editor.change(name, change, create=True)
    editor.catch_up(name)
