"""Commands that copy a world to a file and back."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from graph_service.cli import output
from graph_service.cli.options import FILE, json_option, on_world
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.backup.archive import Contents
    from graph_service.world import World


@click.command()
@click.argument("file", type=FILE)
@on_world
def backup(world: "World", file: Path, as_json: bool) -> None:
    """Write a world, with its history, rules and incidents, to FILE. Writers to it wait meanwhile."""
    contents = world.backup(file)
    output.report(contents, f'Wrote world "{contents.world}" to {file}: {_size(contents)}.', as_json)


@click.command()
@click.argument("file", type=FILE)
@click.option("--world", "name", metavar="NEW_NAME", help="By default, the name that it had.")
@json_option
def restore(file: Path, name: str | None, as_json: bool) -> None:
    """Make a world from a backup. A world that exists is never overwritten."""
    from graph_service.backup.archive import read_world_name
    from graph_service.world import World

    contents = World(read_world_name(file) if name is None else name).restore(file)
    output.report(contents, f'Restored world "{contents.world}": {_size(contents)}.', as_json)


def _size(contents: "Contents") -> str:
    return f"{counted(contents.nodes, 'node')} and {counted(contents.edges, 'edge')}"
