"""The command that announces events."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from graph_service.cli import output
from graph_service.cli.options import FILE, on_world

if TYPE_CHECKING:
    from graph_service.world import World


@click.command()
@click.argument("file", type=FILE)
@on_world
def watch(world: "World", file: Path, as_json: bool) -> None:
    """Announce incidents, silent sources and failing models to the channels in FILE, until interrupted."""
    from graph_service.alerts.channels import read_channels
    from graph_service.alerts.watching import watching

    channels = read_channels(file, world.name)
    with watching(world.database, channels):
        listed = [{"name": channel.name, "world": channel.world} for channel in channels]
        output.report(listed, f"Announcing to {', '.join(channel.name for channel in channels)}.", as_json)
        try:
            while True:
                time.sleep(3600)
        except KeyboardInterrupt:
            output.note("Stopped. What has not been announced is kept for the next run.")
