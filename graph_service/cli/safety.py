"""Commands about rules."""

from typing import TYPE_CHECKING

import click

from graph_service.cli import output
from graph_service.cli.options import on_world_at

if TYPE_CHECKING:
    from graph_service.world import World


@click.command()
@on_world_at
def check(world: "World", as_json: bool) -> None:
    """Check the rules. Exits with 1 if any is violated."""
    output.print_json(world.check())


COMMANDS = (check,)
