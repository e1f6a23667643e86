"""When Neo4j cannot write to its disk it halts, and answers nothing more until it is restarted."""

import shutil

from graph_service.errors import Unavailable
from graph_service.settings import Settings

NOT_STARTED = "Neo.DatabaseError.Transaction.TransactionStartFailed"
"""The code of every transaction after a halt."""
CODES = (
    NOT_STARTED,
    "Neo.DatabaseError.Transaction.TransactionLogError",
    "Neo.DatabaseError.Transaction.TransactionCommitFailed",
)

_ROOM_TO_RECOVER_BYTES = 20 * 10**6


def can_be_restarted(settings: Settings) -> bool:
    return not settings.neo4j_uri and shutil.disk_usage(settings.home).free >= _ROOM_TO_RECOVER_BYTES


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
