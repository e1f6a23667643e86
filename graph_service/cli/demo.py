"""The command that shows a newcomer round."""

import sys
from contextlib import suppress

import click


@click.command()
@click.option("--world", default="warehouse", show_default=True, help="The world to load it into.")
@click.option("--serve/--no-serve", default=None, help="Serve the viewer until interrupted. By default, in a terminal.")
@click.option("--open/--no-open", "opens", default=True, help="Open the viewer in a web browser.")
@click.option("--port", type=click.IntRange(0, 65535), help="By default 8000, or any free one where that is taken.")
def demo(world: str, serve: bool | None, opens: bool, port: int | None) -> None:
    """Load an example warehouse, ask about it, show a violation, and serve it with a shift at work."""
    from graph_service.demo.tour import tour

    with suppress(KeyboardInterrupt):
        tour(world, serves=sys.stdout.isatty() if serve is None else serve, opens=opens, port=port)
