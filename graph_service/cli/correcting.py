"""Commands with which a person corrects the sensors."""

from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.options import instant, on_world, timezone_option

if TYPE_CHECKING:
    from graph_service.world import World


@click.command()
@click.argument("id")
@click.argument("label")
@on_world
def relabel(world: "World", id: str, label: str, as_json: bool) -> None:
    """Correct an entity's label, for its past and for later sightings too."""
    world.relabel(id, label)
    output.report({"id": id, "label": label}, f'"{id}" is now labelled "{label}".', as_json)


@click.command()
@click.argument("kept")
@click.argument("other")
@on_world
def merge(world: "World", kept: str, other: str, as_json: bool) -> None:
    """Make two entities one. OTHER's history and later sightings go to KEPT."""
    world.merge(kept, other)
    output.report({"id": kept}, f'"{other}" is now part of "{kept}".', as_json)


@click.command()
@click.argument("id")
@click.option("--session", type=int, help="The sightings of this session.")
@click.option("--track", help="The sightings under this tracker's counter, or under a merged entity's id.")
@click.option("--since", metavar="TIME", help="The sightings from this time on.")
@click.option("--new-id", help="The new entity's id. By default one is made up.")
@timezone_option
@on_world
def split(world: "World", id: str, since: str | None, timezone: str | None, as_json: bool, **which: Any) -> None:
    """Give some of an entity's sightings to a new entity."""
    new_id = world.split(id, since=instant(since, timezone), **which)
    output.report({"id": new_id}, f'Those sightings of "{id}" are now "{new_id}".', as_json)


@click.command()
@click.argument("tag")
@click.argument("entity")
@click.option("--label", help="The entity's label, if it is not in the world yet.")
@click.option("--size", nargs=3, type=float, metavar="LENGTH WIDTH HEIGHT", help="Its size in metres.")
@click.option("--offset", nargs=3, type=float, default=(0, 0, 0), metavar="X Y Z", help="From its centre to the tag.")
@on_world
def bind_tag(world: "World", tag: str, entity: str, as_json: bool, **body: Any) -> None:
    """Bind a position tag to an entity: rows whose id is TAG become sightings of it."""
    world.bind_tag(tag, entity, **body)
    output.report({"tag": tag, "id": entity}, f'Tag "{tag}" is bound to "{entity}".', as_json)


@click.command()
@click.argument("tag")
@on_world
def unbind_tag(world: "World", tag: str, as_json: bool) -> None:
    """Free a position tag. What it reported stays with the entity."""
    world.unbind_tag(tag)
    output.report({"tag": tag}, f'Tag "{tag}" is free.', as_json)


@click.command()
@click.argument("id")
@on_world
def forget(world: "World", id: str, as_json: bool) -> None:
    """Erase an entity with all its history."""
    world.forget(id)
    output.report({"forgotten": id}, f'"{id}" is forgotten.', as_json)
