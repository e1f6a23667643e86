"""Commands for looking at a world: a picture, and Neo4j Browser."""

import json
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from graph_service.cli import output
from graph_service.cli.options import FILE, json_option, on_world_at
from graph_service.database.embedded import EmbeddedServer
from graph_service.errors import Unavailable
from graph_service.resources import CYPHER

if TYPE_CHECKING:
    from graph_service.world import World


@click.command()
@click.option("--out", type=FILE, default="plan.png", show_default=True, help="A .png or .svg file.")
@click.option("--window", type=float, nargs=4, metavar="WEST SOUTH EAST NORTH", help="Only this part of the plan.")
@on_world_at
def plot(world: "World", out: Path, window: tuple[float, ...] | None, as_json: bool) -> None:
    """Draw the plan of a world, with its zones, violations and unknowns."""
    world.plot(out, window=window)
    output.report({"file": out}, f"Wrote {out}.", as_json)


@click.command()
@click.option("--world", help="Have the line that turns the guide to this world waiting in the editor.")
@click.option("--open/--no-open", "opens", default=True, help="Open a web browser, or only print the address.")
@json_option
def browser(world: str | None, opens: bool, as_json: bool) -> None:
    """Open Neo4j Browser, with a style for Groundgraph's nodes and a guide of queries to run."""
    from graph_service.settings import Settings
    from graph_service.world import World

    settings = Settings.from_environment()
    if settings.neo4j_uri:
        raise Unavailable(
            "NEO4J_URI names a server of your own, so open its Browser yourself. "
            f"Drop {CYPHER / 'browser' / 'style.grass'} on it for the style. The queries are in {CYPHER / 'browser'}."
        )
    address = EmbeddedServer(settings).ensure_running()
    url = address.browser
    if world is not None:
        chosen = {"world": world, "id": next((each.id for each in World(world).scene.page(None, None, 1)), "")}
        values = ", ".join(f"{name}: {json.dumps(value)}" for name, value in chosen.items())
        url += "&cmd=edit&arg=" + quote(f":params {{{values}}}")
    output.report({"browser": url, "username": address.username, "password_file": address.password_file}, url, as_json)
    output.note(f"Log in as {address.username}, with the password in {address.password_file}")
    if world is not None:
        output.note("Then run the line in the editor, which turns the guide to that world.")
    if opens:
        webbrowser.open(url)
