"""Commands that read what is where."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from graph_service.cli import output
from graph_service.cli.options import import_the_driver, json_option, label_option, length_in, on_world, on_world_at
from graph_service.spreadsheet import write_csv

if TYPE_CHECKING:
    from graph_service.scene.scene import Neighbour
    from graph_service.world import World

_COLUMNS = (
    "id", "label", "x", "y", "z", "length", "width", "height", "yaw_deg", "qw", "qx", "qy", "qz",
    "facing_deg", "confidence", "uncertainty", "time",
)  # fmt: skip


@click.command()
@click.argument("label", required=False)
@click.option("--label", "named", hidden=True)
@on_world_at
def count(world: "World", label: str | None, named: str | None, as_json: bool) -> None:
    """Count what is present, by label. LABEL includes its synonyms and children."""
    counts = world.counts(label or named)
    if as_json:
        output.print_json({"count": sum(counts.values()), "labels": counts})
    else:
        total = [("total", sum(counts.values()))] if len(counts) > 1 else []
        output.print_table(("label", "count"), [*counts.items(), *total], if_empty="0")


@click.command()
@click.argument("id")
@click.argument("radius")
@label_option
@on_world_at
def near(world: "World", id: str, radius: str, label: str | None, as_json: bool) -> None:
    """List what is within RADIUS (3, or "10 ft") of an entity's surface."""
    _print_neighbours(world.near(id, length_in(world, radius), label=label), world, as_json)


@click.command()
@click.argument("id")
@click.argument("k", type=int, default=5)
@label_option
@on_world_at
def nearest(world: "World", id: str, k: int, label: str | None, as_json: bool) -> None:
    """List the K entities nearest to one."""
    _print_neighbours(world.nearest(id, k, label=label), world, as_json)


@click.command()
@click.argument("a")
@click.argument("b")
@on_world_at
def distance(world: "World", a: str, b: str, as_json: bool) -> None:
    """Measure the gap between two entities' surfaces."""
    gap = world.distance(a, b)
    output.report({"distance": gap}, f"{gap:.3f} {world.unit}", as_json)


@click.command()
@click.argument("id")
@on_world_at
def entity(world: "World", id: str, as_json: bool) -> None:
    """Show one entity, present or not."""
    found = world.entity(id)
    if as_json:
        output.print_json(found)
    else:
        stated = {name: value for name, value in asdict(found).items() if value not in (None, {})}
        output.print_table(("property", "value"), stated.items(), if_empty="")


@click.command()
@click.option("--jsonl", is_flag=True, help="Print JSON Lines.")
@on_world_at
def export(world: "World", jsonl: bool, as_json: bool) -> None:
    """Print what is present as an observation table: CSV by default."""
    if as_json:
        separator = b"["
        for row in world.export():
            sys.stdout.buffer.write(separator + output.as_json(row))
            separator = b","
        sys.stdout.buffer.write(b"[]\n" if separator == b"[" else b"]\n")
    elif jsonl:
        sys.stdout.buffer.writelines(output.as_json(row) + b"\n" for row in world.export())
    else:
        _export_csv(world)


@click.command()
@json_option
def worlds(as_json: bool) -> None:
    """List the worlds."""
    import_the_driver()
    from graph_service.world import World

    listed = World.all()
    if as_json:
        output.print_json(listed)
        return
    rows = ((each.name, each.entities, each.sessions, each.now, each.unfinished_sessions) for each in listed)
    headers = ("world", "entities", "sessions", "newest time", "unfinished sessions")
    output.print_table(headers, rows, if_empty="No worlds yet. `groundgraph load FILE` makes one.")


@click.command()
@click.argument("name", required=False)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@on_world
def delete(world: "World", name: str | None, yes: bool, as_json: bool) -> None:
    """Delete a world, with its history and rules."""
    world = type(world)(name) if name else world
    if not yes:
        if not sys.stdin.isatty():
            raise click.UsageError(f'Deleting world "{world.name}" cannot be undone. Pass --yes to do it.')
        click.confirm(f'Delete world "{world.name}" for good?', abort=True, err=True)
    world.delete()
    output.report({"deleted": world.name}, f'Deleted world "{world.name}".', as_json)


def _print_neighbours(neighbours: "list[Neighbour]", world: "World", as_json: bool) -> None:
    if as_json:
        output.print_json(neighbours)
    else:
        output.print_table(("id", "label", f"distance ({world.unit})"), neighbours, if_empty="Nothing.")


def _export_csv(world: "World") -> None:
    """The header needs every attribute's name, so the rows wait on disk and not in memory."""
    import io
    import tempfile

    import orjson

    names: set[str] = {"id", "label", "x", "y", "z"}
    with tempfile.TemporaryFile() as waiting:
        for row in world.export():
            names.update(row)
            waiting.write(orjson.dumps(row) + b"\n")
        waiting.seek(0)
        headers = [name for name in _COLUMNS if name in names] + sorted(names.difference(_COLUMNS))
        text = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="")
        write_csv(text, headers, (map(orjson.loads(line).get, headers) for line in waiting))
        text.detach().flush()
