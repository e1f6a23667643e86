"""When Neo4j cannot write to its disk it halts, and answers nothing more until it is restarted."""

import shutil
from contextlib import suppress

from graph_service.database.embedded.home import Home
from graph_service.errors import Unavailable
from graph_service.settings import Settings

NOT_STARTED = "Neo.DatabaseError.Transaction.TransactionStartFailed"
"""The code of every transaction after a halt."""
CODES = (
    NOT_STARTED,
    "Neo.DatabaseError.Transaction.TransactionLogError",
    "Neo.DatabaseError.Transaction.TransactionCommitFailed",
)

RESERVE_BYTES = 50 * 10**6


def can_be_restarted(settings: Settings) -> bool:
    return not settings.neo4j_uri and shutil.disk_usage(settings.home).free >= RESERVE_BYTES


def require_room(settings: Settings) -> None:
    """Before a write, so that the embedded server does not halt, and can still be read."""
    if not settings.neo4j_uri and not can_be_restarted(settings):
        raise explained(settings)


def note_halt(settings: Settings) -> None:
    if not settings.neo4j_uri:
        with suppress(OSError):  # an empty file fits on most full disks
            Home(settings.home).halted_mark.touch()


def explained(settings: Settings) -> Unavailable:
    kept = "What was acknowledged is kept."
    if settings.neo4j_uri:
        return Unavailable(
            f"Neo4j at {settings.neo4j_uri} cannot write to its store, most likely because its disk is full. "
            f"See its debug.log, free some space, and restart it. {kept}"
        )
    if can_be_restarted(settings):
        return Unavailable(f"The embedded Neo4j could not write to {settings.home}. Check that disk, and try again.")
    return Unavailable(f"The disk that holds {settings.home} is full. Free some space, and try again. {kept}")
