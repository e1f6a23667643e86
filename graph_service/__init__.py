"""Groundgraph: a lasting, metric model of a real place, with answers by computation."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0.dev0"
__all__ = [
    "BadInput",
    "Competitions",
    "Database",
    "GroundgraphError",
    "Jobs",
    "Models",
    "NotFound",
    "Settings",
    "Unavailable",
    "World",
]

if TYPE_CHECKING:
    from graph_service.competitions import Competitions
    from graph_service.database.connection import Database
    from graph_service.errors import BadInput, GroundgraphError, NotFound, Unavailable
    from graph_service.jobs.client import Jobs
    from graph_service.models import Models
    from graph_service.settings import Settings
    from graph_service.world import World


def __getattr__(name: str) -> object:
    # On first use, so that `groundgraph --help` and `stop` do not wait for the driver.
    if name not in __all__:
        raise AttributeError(name)
    modules = {
        "World": "world",
        "Competitions": "competitions",
        "Jobs": "jobs.client",
        "Models": "models",
        "Database": "database.connection",
        "Settings": "settings",
    }
    return getattr(import_module(f"{__name__}.{modules.get(name, 'errors')}"), name)
