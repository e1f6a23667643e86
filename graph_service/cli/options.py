"""The options that commands share."""

import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graph_service.errors import as_bad_input

if TYPE_CHECKING:
    from graph_service.models import Models
    from graph_service.world import World

Command = Callable[..., Any]

FILE = click.Path(dir_okay=False, path_type=Path)
NEGATIVE_NUMBERS = {"ignore_unknown_options": True}
"""Context settings that let an argument be -3.5."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
label_option = click.option("--label", help="Only things with this label, its synonyms or its children.")
timezone_option = click.option("--timezone", help="The zone of times that have no offset, such as Europe/Berlin.")
_world_option = click.option("--world", default="default", show_default=True, help="The world's name.")


def period_options(command: Command) -> Command:
    start = click.option("--from", "start", metavar="TIME", help="The start of the period.")
    return start(click.option("--to", "end", metavar="TIME", help="The end of the period.")(command))


def on_world(command: Command) -> Command:
    """Adds --world and --json, and hands the command a `World`."""

    @_world_option
    @json_option
    @wraps(command)
    def run(world: str, **options: Any) -> Any:
        import_the_driver(writes=True)
        return command(_world(world), **options)

    return run


def on_world_at(command: Command) -> Command:
    """As `on_world`, with --at, for a command that reads."""

    @click.option("--at", metavar="TIME", help="Read the world as it was then: ISO 8601 or Unix seconds.")
    @timezone_option
    @_world_option
    @json_option
    @wraps(command)
    def run(world: str, at: str | None, timezone: str | None, **options: Any) -> Any:
        import_the_driver(writes=bool(options.get("attachments")))
        return command(_world(world).at(at, timezone), **options)

    return run


def instant(text: str | None, timezone: str | None) -> str | None:
    """A typed time, with its offset settled."""
    from perception.times import format_time, parse_time

    with as_bad_input():
        return None if text is None else format_time(parse_time(text, timezone))


def length_in(world: "World", text: str) -> float:
    """A bare number is in the world's unit; "10 ft" works too, or on a page "8 px"."""
    from graph_service.scene import unit

    try:
        return float(text)
    except ValueError:
        return unit.length_in(world.unit, text)


def import_the_driver(*, writes: bool = False) -> None:
    """Left to itself it imports numpy, pandas and pyarrow, which takes longer than all the rest of a command.

    It can send the values of a library only if it has imported it, and writers compute with numpy.
    """
    unwanted = ("pandas", "pyarrow") if writes else ("numpy", "pandas", "pyarrow")
    hidden = [name for name in unwanted if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]


def the_models() -> "Models":
    import_the_driver()
    from graph_service.models import Models

    return Models()


def _world(name: str) -> "World":
    from graph_service.world import World

    return World(name)
