"""The command that looks at images, video and streams."""

import signal
from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.options import FILE, on_world, timezone_option
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.scene.perceiving import Perceived
    from graph_service.world import World

_MOST_LABELS_SHOWN = 12


@click.command()
@click.argument("inputs", nargs=-1, metavar="[IMAGE|VIDEO|FOLDER|URL]...")
@click.option("--camera", type=FILE, help="A camera file: the lens and where it stands, for one camera or several.")
@click.option("--label", "--labels", "labels", multiple=True, help="What to look for. Repeat it, or use commas.")
@click.option(
    "--detector", help="auto (DETR, and Florence-2 for labels that DETR lacks), detr, florence-2, or a model."
)
@click.option("--least-score", type=float, help="Leave out detections that score less.  [default: 0.85]")
@click.option("--masks/--no-masks", default=True, help="With depth or lidar, outline each thing with SAM 2.1.")
@click.option("--depth-model", help="Estimate depth where none is measured: indoor, outdoor, or a metric model.")
@click.option("--describe/--no-describe", default=True, help="Show pictures to the language model, if one is set.")
@click.option("--time", metavar="TIME", help="When the images were taken, or the video began.")
@timezone_option
@click.option("--every", default="0.5 s", show_default=True, help="The time between the frames that are looked at.")
@click.option("--preview", type=FILE, help="Write a picture of the boxes and distances, beside a plan.")
@click.option("--text", help="A description in words, in place of pictures.")
@on_world
def perceive(
    world: "World", inputs: tuple[str, ...], labels: tuple[str, ...], text: str | None, as_json: bool, **options: Any
) -> None:
    """Find things in images, video or RTSP streams, and place them in metres."""
    if text is not None and (inputs or options["camera"]):
        raise click.UsageError("--text takes the place of pictures and --camera.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    wanted = [word.strip() for each in labels for word in each.split(",") if word.strip()]
    if text is None:
        seen = world.perceive(*inputs, labels=wanted, **options)
    else:
        seen = world.perceive_text(text, describe=options["describe"])
    for line in (*(each.reason for each in seen.refused), *seen.warnings):
        output.note(line)
    output.report(seen, _summary(seen, world.name), as_json)


def _summary(seen: "Perceived", world: str) -> str:
    found = (
        f'{counted(seen.observations, "observation")} of {counted(seen.entities, "entity", "entities")} in "{world}"'
    )
    if not seen.pictures:
        return f"{found}."
    refused = f", and {counted(len(seen.refused), 'file')} refused" if seen.refused else ""
    sought = ", ".join(seen.labels) or "whatever the detector names"
    if len(seen.labels) > _MOST_LABELS_SHOWN:
        sought = f"{len(seen.labels)} everyday labels; for others, such as forklift or pallet, give --label"
    return f"{found}, from {counted(seen.pictures, 'picture')}{refused}. Looked for {sought}."
