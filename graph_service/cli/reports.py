"""Commands that sum up a period: the near-miss report, visits to a zone and crossings of a line."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from graph_service.cli import output
from graph_service.cli.options import FILE, Command, instant, label_option, on_world, period_options, timezone_option
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.world import World

_entity_option = click.option("--entity", metavar="ID", help="Only this entity.")


def _over_period(command: Command) -> Command:
    return period_options(timezone_option(on_world(command)))


@click.command()
@click.option("--out", type=FILE, default="report.html", show_default=True, help="A .html or .csv file.")
@_over_period
def report(world: "World", out: Path, start: str | None, end: str | None, timezone: str | None, as_json: bool) -> None:
    """Write the near-miss report: by default, of the world's last 7 days. Its times are in --timezone, or UTC."""
    summary = world.report(out, start, end, timezone=timezone)
    found = f"{counted(summary.incidents, 'incident')}, and {summary.hours_not_monitored:.1f} h not monitored"
    output.report(summary, " ".join([f"Wrote {out}: {found}.", *summary.caveats]), as_json)


@click.command()
@click.argument("zone")
@label_option
@_entity_option
@_over_period
def visits(
    world: "World", zone: str, start: str | None, end: str | None, timezone: str | None, as_json: bool, **only: str
) -> None:
    """List who entered a zone, when they left, and how long they stayed."""
    listed = world.visits(zone, instant(start, timezone), instant(end, timezone), **only)
    if as_json:
        output.print_json(listed)
        return
    rows = (
        (each.id, each.label, each.entered or "already inside", each.left or each.ending, each.seconds)
        for each in listed
    )
    output.print_table(("id", "label", "entered", "left", "seconds"), rows, if_empty="None was seen.")


@click.command()
@click.argument("line")
@label_option
@_entity_option
@_over_period
def crossings(
    world: "World", line: str, start: str | None, end: str | None, timezone: str | None, as_json: bool, **only: str
) -> None:
    """List who crossed a line, and which way for someone looking along it from its first point."""
    listed = world.crossings(line, instant(start, timezone), instant(end, timezone), **only)
    if as_json:
        output.print_json(listed)
        return
    rows = ((each.time, each.id, each.label, each.direction.replace("_", " ")) for each in listed)
    output.print_table(("time", "id", "label", "direction"), rows, if_empty="None was seen.")
