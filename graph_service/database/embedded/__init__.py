"""A Neo4j server of one's own: fetched on first use, and left running for the next command."""

from pathlib import Path

from graph_service.database.embedded.server import Address, EmbeddedServer
from graph_service.settings import Settings

__all__ = ["Address", "EmbeddedServer", "build_plugin"]


def build_plugin(settings: Settings, destination: Path) -> None:
    """Write the jar that gives any Neo4j server the `ground.*` procedures."""
    from graph_service.database.embedded import plugin

    plugin.install(settings.cache, destination)
