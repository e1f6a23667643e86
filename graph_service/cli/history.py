"""Commands about the past: sessions, changes, trajectories and actions."""

from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.options import (
    NEGATIVE_NUMBERS,
    Command,
    instant,
    label_option,
    length_in,
    on_world,
    on_world_at,
    period_options,
    timezone_option,
)

if TYPE_CHECKING:
    from graph_service.scene.actions import Action
    from graph_service.world import World


@click.command()
@click.option("--entity", metavar="ID", help="Only the sessions that saw this entity.")
@on_world
def sessions(world: "World", entity: str | None, as_json: bool) -> None:
    """List the loads, scans and streams."""
    listed = world.sessions(entity)
    if as_json:
        output.print_json(listed)
        return
    rows = (
        (each.number, each.kind if each.finished else f"{each.kind}, unfinished", each.source,
         list(each.coverage or ()), each.observations, each.first_time, each.last_time)
        for each in listed
    )  # fmt: skip
    output.print_table(("session", "kind", "source", "coverage", "observations", "from", "to"), rows, if_empty="None.")


@click.command()
@click.argument("session", type=click.IntRange(1, 2**62))
@on_world
def undo(world: "World", session: int, as_json: bool) -> None:
    """Take a session back out of the world."""
    world.undo(session)
    output.report({"undone": session}, f"Session {session} is undone.", as_json)


@click.command()
@click.argument("start", metavar="TIME")
@click.argument("end", metavar="TIME")
@click.option("--smallest-move", metavar="LENGTH", help="A thing has moved if its centre went further. [default: 0.2]")
@timezone_option
@on_world
def diff(world: "World", start: str, end: str, smallest_move: str | None, timezone: str | None, as_json: bool) -> None:
    """List what was added, removed and moved between two times."""
    threshold = {} if smallest_move is None else {"smallest_move_m": length_in(world, smallest_move)}
    changes = world.diff(instant(start, timezone) or start, instant(end, timezone) or end, **threshold)
    if as_json:
        output.print_json(changes)
        return
    rows = ((kind, each.id, each.label, each.distance) for kind, listed in vars(changes).items() for each in listed)
    output.print_table(("change", "id", "label", f"distance ({world.unit})"), rows, if_empty="No change.")


@click.command()
@click.argument("id")
@period_options
@timezone_option
@on_world
def trajectory(
    world: "World", id: str, start: str | None, end: str | None, timezone: str | None, as_json: bool
) -> None:
    """Show where an entity went, how fast, and where it stayed."""
    path = world.trajectory(id, instant(start, timezone), instant(end, timezone))
    if as_json:
        output.print_json(path)
        return
    unit = world.unit
    rows = ((each.time or "first layout", *each.position, each.speed, each.session) for each in path.waypoints)
    output.print_table(("time", "x", "y", "z", f"{unit}/s", "session"), rows, if_empty="Not seen in that period.")
    if path.mean_speed is not None:
        speeds = f"{path.mean_speed:.2f} {unit}/s, and {path.top_speed:.2f} at most"
        output.say(f"Covered {path.distance:.1f} {unit} at {speeds}.")
    for stay in path.stays:
        x, y, _ = stay.position
        output.say(f"Stayed at ({x:.1f}, {y:.1f}) for {stay.seconds:.1f} s from {stay.start.isoformat()}.")
    if path.truncated:
        output.note("There is more. Narrow the period with --from and --to.")


@click.command()
@click.argument("duration")
@on_world
def retain(world: "World", duration: str, as_json: bool) -> None:
    """Keep history for DURATION ("30 days", or "forever"). Older history is deleted, now and from now on."""
    world.retain(None if duration.lower() == "forever" else duration)
    output.report({"retention": duration}, f'World "{world.name}" keeps its history: {duration}.', as_json)


def _acting(command: Command) -> Command:
    by = click.option("--by", help="Who did it: an entity's id, or any name.")
    return by(click.option("--time", metavar="TIME", help="When. By default, now.")(timezone_option(on_world(command))))


def _to_destination(command: Command) -> Command:
    command = click.option("--yaw-deg", type=float, help="Its new heading in degrees.")(command)
    command = click.argument("z", type=float, required=False)(command)
    return click.argument("id")(click.argument("x", type=float)(click.argument("y", type=float)(command)))


@click.command()
@click.argument("id")
@_acting
def pick(world: "World", time: str | None, timezone: str | None, as_json: bool, **action: Any) -> None:
    """Record that a thing was picked up. It follows its carrier, where that is an entity."""
    _report_action(world.pick(time=instant(time, timezone), **action), as_json)


@click.command(context_settings=NEGATIVE_NUMBERS)
@_to_destination
@_acting
def place(world: "World", time: str | None, timezone: str | None, as_json: bool, **action: Any) -> None:
    """Record that a thing was put down with its centre at X Y Z: by default, on the floor."""
    _report_action(world.place(time=instant(time, timezone), **action), as_json)


@click.command(context_settings=NEGATIVE_NUMBERS)
@_to_destination
@_acting
def move(world: "World", time: str | None, timezone: str | None, as_json: bool, **action: Any) -> None:
    """Record that a thing's centre was moved to X Y Z: by default, at the same height."""
    _report_action(world.move(time=instant(time, timezone), **action), as_json)


@click.command()
@click.option("--entity", metavar="ID", help="Only those on this entity.")
@label_option
@click.option("--by", help="Only those by this entity or name.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=100, show_default=True, help="The most to list.")
@on_world_at
def actions(world: "World", as_json: bool, **filters: Any) -> None:
    """List picks, places and moves, newest first."""
    listed = world.actions(**filters)
    if as_json:
        output.print_json(listed)
        return
    rows = ((each.time, each.kind, each.entity, each.label, each.by, each.along) for each in listed)
    output.print_table(("time", "action", "id", "label", "by", "along with"), rows, if_empty="None.")


def _report_action(action: "Action", as_json: bool) -> None:
    along = f", along with {', '.join(action.along)}" if action.along else ""
    output.report(action, f"Recorded: {action.kind} {action.entity}{along}.", as_json)
