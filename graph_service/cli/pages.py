"""Commands that measure a web page, and act on it."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.options import Command, on_world
from graph_service.errors import GroundgraphError
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.reasoning.browsing import Acted
    from graph_service.scene.pages import Attempt
    from graph_service.world import World

_screenshots_option = click.option(
    "--screenshots", type=click.Path(file_okay=False, path_type=Path), help="Save each attempt's screenshot here."
)


def _on_a_page(command: Command) -> Command:
    @click.argument("url")
    @click.option(
        "--viewport",
        nargs=2,
        type=int,
        default=(1280, 720),
        show_default=True,
        metavar="WIDTH HEIGHT",
        help="In CSS pixels.",
    )
    @click.option("--scroll", nargs=2, type=float, metavar="X Y", help="Scroll there first.")
    @click.option("--wait-for", metavar="SELECTOR", help="Something that shows once the page is ready.")
    @click.option("--within", metavar="SELECTOR", help="Measure only this part of the page.")
    @click.option("--allow", multiple=True, metavar="URL", help="Another site that the page may lead to.")
    @click.option(
        "--timeout", "timeout_s", type=float, default=30, show_default=True, help="Seconds to load, and for each step."
    )
    @wraps(command)
    def run(**options: Any) -> Any:
        names = ("viewport", "scroll", "wait_for", "within", "allow", "timeout_s")
        tab = {name: options.pop(name) for name in names}
        return command(tab=tab, **options)

    return run


def _verified(command: Command) -> Command:
    for option in (
        click.option("--expect", metavar="QUESTION", help="A question whose answer must be yes afterwards."),
        click.option("--tolerance", "tolerance_px", type=float, default=2, show_default=True, help="In CSS pixels."),
        click.option("--attempts", type=int, default=3, show_default=True, help="The most tries."),
        _screenshots_option,
    ):
        command = option(command)
    return command


@click.command()
@_on_a_page
@on_world
def measure(world: "World", url: str, tab: dict[str, Any], as_json: bool) -> None:
    """Open a web page in Chromium, and write its visible elements into a world, in CSS pixels."""
    measured = world.measure(url, **tab)
    for warning in measured.warnings:
        output.note(warning)
    said = (
        f'Measured {counted(measured.entities, "element")} of {measured.url} into world "{world.name}", in CSS pixels.'
    )
    output.report(measured, said, as_json)


@click.command("click")
@_on_a_page
@click.argument("description")
@_verified
@on_world
def click_(
    world: "World", url: str, description: str, tab: dict[str, Any], screenshots: Path | None, as_json: bool, **how: Any
) -> None:
    """Click the element described, once it is seen to be where it was expected."""
    with world.open_page(url, **tab) as page:
        _report(page.click(description, **how), screenshots, as_json)


@click.command()
@_on_a_page
@click.argument("description")
@click.option("--to", nargs=2, type=float, metavar="X Y", help="Where its centre should end, on the page.")
@click.option("--by", nargs=2, type=float, metavar="RIGHT DOWN", help="How far it should move.")
@click.option("--onto", metavar="DESCRIPTION", help="The element inside which it should end.")
@_verified
@on_world
def drag(
    world: "World", url: str, description: str, tab: dict[str, Any], screenshots: Path | None, as_json: bool, **how: Any
) -> None:
    """Drag the element described, and check where it ends."""
    with world.open_page(url, **tab) as page:
        _report(page.drag(description, **how), screenshots, as_json)


@click.command()
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True, help="The most to list.")
@_screenshots_option
@on_world
def attempts(world: "World", limit: int, screenshots: Path | None, as_json: bool) -> None:
    """List a page's clicks and drags, newest first, with how far each was from where it was expected."""
    listed = _listed(world.attempts(limit=limit), screenshots)
    if as_json:
        output.print_json(listed)
    else:
        _print_attempts(listed)


def _report(acted: "Acted", screenshots: Path | None, as_json: bool) -> None:
    listed = _listed(acted.attempts, screenshots)
    for warning in acted.warnings:
        output.note(warning)
    if as_json:
        output.print_json(vars(acted) | {"attempts": listed})
    else:
        _print_attempts(listed)
    if not acted.succeeded:
        raise GroundgraphError(acted.reason)


def _listed(tried: Sequence["Attempt"], folder: Path | None) -> list[dict[str, Any]]:
    """With the path of each screenshot in place of its bytes."""
    listed = []
    for attempt in tried:
        path = folder and folder / f"{attempt.time:%Y%m%dT%H%M%S.%f}-{attempt.kind}.jpg"
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(attempt.screenshot)
        listed.append(asdict(attempt) | {"screenshot": path})
    return listed


def _print_attempts(listed: list[dict[str, Any]]) -> None:
    keys = ("kind", "element", "expected", "deviation_px", "hit", "detail")
    headers = ("action", "element", "expected (px)", "deviation (px)", "hit", "detail")
    output.print_table(headers, ([each[key] for key in keys] for each in listed), if_empty="None.")
