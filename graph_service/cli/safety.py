"""Commands about rules, zones and incidents."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.options import (
    FILE,
    instant,
    label_option,
    on_world,
    on_world_at,
    period_options,
    timezone_option,
)
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.world import World

VIOLATIONS_FOUND = 1

_every_version = click.option("--every-version", is_flag=True, help="Include rules that were changed or removed.")


@click.command()
@on_world_at
def check(world: "World", as_json: bool) -> None:
    """Check the rules. Exits with 1 if any is violated."""
    result = world.check()
    if as_json:
        output.print_json(result)
    elif not result.rules:
        output.say("This world has no rules, so nothing was checked. `groundgraph rules add FILE` adds some.")
    else:
        found = (("violated", result.violations), ("unknown", result.unknown))
        rows = ((outcome, each.rule, each.explanation) for outcome, findings in found for each in findings)
        output.print_table(
            ("outcome", "rule", "why"), rows, if_empty=f"No violations of {counted(result.rules, 'rule')}."
        )
    if result.violations:
        raise click.exceptions.Exit(VIOLATIONS_FOUND)


@click.group()
def rules() -> None:
    """Add, list and remove safety rules."""


@rules.command("add")
@click.argument("file", type=FILE, required=False)
@click.option("--pack", help="A built-in pack in place of a file: osha-1910 or warehouse.")
@click.option("--since", metavar="TIME", help="Run them over history only from then. By default, over all of it.")
@timezone_option
@on_world
def add_rules(
    world: "World", file: Path | None, pack: str | None, since: str | None, timezone: str | None, as_json: bool
) -> None:
    """Add the rules in a YAML file. One with a known name becomes that rule's next version."""
    if (file is None) == (pack is None):
        raise click.UsageError("Give either a FILE or --pack.")
    start = instant(since, timezone)
    added = world.add_rules(file, since=start) if file else world.add_pack(pack or "", since=start)
    for reason in added.skipped.values():
        output.note(f"Left out: {reason}")
    if pack:
        output.note("These rules aid monitoring. They are not a certified safety function.")
    if as_json:
        output.print_json(added)
        return
    rows = (
        (each.name, each.version, "added" if each.name in added.changed else "unchanged", each.incidents)
        for each in added.rules
    )
    output.print_table(
        (f'rule in "{world.name}"', "version", "", "incidents in history"), rows, if_empty="None was added."
    )


@rules.command("propose")
@click.argument("files", nargs=-1, type=FILE)
@click.option("--text", default="", help='Rules in words, such as "People must keep 3 m from forklifts."')
@on_world
def propose_rules(world: "World", files: tuple[Path, ...], text: str, as_json: bool) -> None:
    """Print YAML rules for what PDF or text files require. Nothing is added."""
    proposed = world.propose_rules(text, files=files)
    if as_json:
        output.print_json(proposed)
        return
    click.echo(proposed.yaml, nl=False)
    output.note(
        f"Proposed {counted(len(proposed.rules), 'rule')}. {counted(len(proposed.unturned), 'sentence')} could not be "
        f"turned, and {proposed.other_sentences:,} seemed to require nothing. To use them, save this, check it, and "
        "run `groundgraph rules add FILE`."
    )


@rules.command("list")
@_every_version
@on_world
def list_rules(world: "World", every_version: bool, as_json: bool) -> None:
    """List the rules."""
    listed = world.rules(every_version=every_version)
    if as_json:
        output.print_json(listed)
        return
    rows = (
        (each.name, each.version, each.in_force, each.incidents, each.definition["every"], each.definition["must"])
        for each in listed
    )
    output.print_table(("rule", "version", "in force", "incidents", "every", "must"), rows, if_empty="No rules.")


@rules.command("remove")
@click.argument("name")
@on_world
def remove_rule(world: "World", name: str, as_json: bool) -> None:
    """Stop checking a rule. Its incidents are kept."""
    world.remove_rule(name)
    output.report({"removed": name}, f'Rule "{name}" is no longer checked.', as_json)


@click.group()
def zones() -> None:
    """Add, list and remove zones, and see what is in one."""


@zones.command("add")
@click.argument("file", type=FILE)
@on_world
def add_zones(world: "World", file: Path, as_json: bool) -> None:
    """Add the zones in a GeoJSON or YAML file. One with a known name replaces the old."""
    added = world.add_zones(file)
    output.report(added, f'Added {counted(len(added), "zone")} to world "{world.name}".', as_json)


@zones.command("list")
@on_world
def list_zones(world: "World", as_json: bool) -> None:
    """List the zones."""
    listed = world.zones()
    if as_json:
        output.print_json(listed)
        return
    rows = ((each.name, each.type, "line" if each.is_line else "area", each.z_low, each.z_high) for each in listed)
    output.print_table(("zone", "type", "shape", "from z", "to z"), rows, if_empty="No zones.")


@zones.command("show")
@click.argument("name")
@label_option
@on_world_at
def show_zone(world: "World", name: str, label: str | None, as_json: bool) -> None:
    """List what is in a zone."""
    members = world.in_zone(name, label)
    if as_json:
        output.print_json(members)
    else:
        output.print_table(("id", "label"), members, if_empty="Nothing.")


@zones.command("remove")
@click.argument("name")
@on_world
def remove_zone(world: "World", name: str, as_json: bool) -> None:
    """Remove a zone that no rule names."""
    world.remove_zone(name)
    output.report({"removed": name}, f'Zone "{name}" is removed.', as_json)


@click.command()
@click.option("--rule", help="Only those of this rule.")
@click.option("--entity", metavar="ID", help="Only those that involve this entity.")
@click.option("--partial", is_flag=True, help="List those known so far, while the rules are being run over history.")
@period_options
@_every_version
@timezone_option
@on_world
def incidents(
    world: "World", start: str | None, end: str | None, timezone: str | None, as_json: bool, **filters: Any
) -> None:
    """List incidents, by start."""
    listed = world.incidents(start=instant(start, timezone), end=instant(end, timezone), **filters)
    if as_json:
        output.print_json(listed)
        return
    rows = (
        (
            each.number,
            each.rule,
            each.start,
            each.end or "open",
            each.explanation,
            each.note or (each.acknowledged and "yes"),
        )
        for each in listed
    )
    output.print_table(
        ("incident", "rule", "start", "end", "at its worst", "acknowledged"), rows, if_empty="No incidents."
    )


@click.command()
@click.argument("incident", type=int)
@click.option("--note", help="What was found or done.")
@on_world
def acknowledge(world: "World", incident: int, note: str | None, as_json: bool) -> None:
    """Mark an incident as seen."""
    output.report(world.acknowledge(incident, note), f"Incident {incident} is acknowledged.", as_json)


@click.command()
@click.argument("source_or_id")
@on_world
def stop_expecting(world: "World", source_or_id: str, as_json: bool) -> None:
    """Stop expecting a silent live source or tagged entity, until it reports again."""
    world.stop_expecting(source_or_id)
    output.report({"off_duty": source_or_id}, f'"{source_or_id}" is no longer expected to report.', as_json)
