"""Which world an agent means, where it names none."""

from graph_service.database.connection import Database
from graph_service.errors import Forbidden
from graph_service.tasks.scratch import PREFIX
from graph_service.world import World

_MOST_OFFERED = 30


def likely_worlds(database: Database) -> list[str]:
    """One name where there is no doubt: the only world, or else the one called "default". Otherwise some of them."""
    names = [each.name for each in World.all(database, limit=_MOST_OFFERED) if not each.name.startswith(PREFIX)]
    return ["default"] if not names or _has_default(database) else names


def _has_default(database: Database) -> bool:
    try:
        return World("default", database).exists()
    except Forbidden:
        return False
