"""Commands that bring observations in."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graph_service.cli import output
from graph_service.cli.options import FILE, on_world, timezone_option
from graph_service.errors import BadInput
from perception.wording import counted

if TYPE_CHECKING:
    from graph_service.scene.loading import Loaded
    from graph_service.world import World

_source_option = click.option("--source", type=FILE, help="A source file: columns, units, frame, hold and coverage.")


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@_source_option
@timezone_option
@click.option("--complete", is_flag=True, help="This scan saw everything, so what it lacks is absent.")
@click.option("--region", nargs=4, type=float, metavar="X0 Y0 X1 Y1", help="It saw everything in this rectangle.")
@click.option("--since", metavar="TIME", help="From when rows with no time hold.")
@click.option("--align/--no-align", default=None, help="Fit it to the world's still things, or load it as it lies.")
@click.option("--dry-run", is_flag=True, help="Check the files and show how they read. Writes nothing.")
@click.option(
    "--format", help="table, kitti, nuscenes, spark-dsg, clevr, rosbag, mot, coco or yolo. Usually not needed."
)
@click.option("--camera", type=FILE, help="The camera file, for boxes in pixels: MOT, COCO and YOLO.")
@click.option("--names", type=FILE, help="Names for labels that are numbers: classes.txt, or YAML.")
@click.option("--start", metavar="TIME", help="When the first frame, or the map, was taken.")
@click.option("--fps", type=float, help="Frames a second, for files that only number them.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), help="Leave out detections that score less.")
@click.option("--calibration", type=click.Path(path_type=Path), help="KITTI: the calib file or folder.")
@click.option("--poses", type=click.Path(path_type=Path), help="KITTI: the oxts file or folder.")
@click.option("--origin", nargs=3, type=float, metavar="LAT LON ALT", help="KITTI: where the world's origin is.")
@click.option("--frame", help="ROS: the tf frame that is the world. KITTI: camera, to do without poses.")
@click.option("--topic", help="ROS: the topic of the detections, where there are several.")
@click.option("--node-times", is_flag=True, help="Spark-DSG: each object was seen at its own last_update_time_ns.")
@on_world
def load(
    world: "World", files: tuple[Path, ...], region: tuple[float, ...] | None, as_json: bool, **options: Any
) -> None:
    """Load observation tables: CSV, TSV, JSON, JSON Lines, Parquet or xlsx. Also other tools' files: see --format."""
    coverage = {"region": {"x": region[::2], "y": region[1::2]}} if region else None
    loaded = world.load(*files, coverage=coverage, **options)
    for warning in loaded.warnings:
        output.note(warning)
    if as_json:
        output.print_json(loaded)
    elif options["dry_run"]:
        _print_dry_run(loaded)
    else:
        _print_loaded(loaded)


@click.command()
@click.option("--mqtt", metavar="URL", help="A broker, such as mqtt://localhost:1883. By default, standard input.")
@click.option("--topic", help="The MQTT topic.")
@_source_option
@timezone_option
@click.option("--run", help="Continue the session of this name, so that a tracker's counters keep their meaning.")
@click.option("--ack", is_flag=True, help="After each commit, print how many lines are now safely stored.")
@on_world
def stream(world: "World", mqtt: str | None, topic: str | None, ack: bool, as_json: bool, **options: Any) -> None:
    """Write live rows as they come: JSON Lines on standard input, or an MQTT topic."""
    if (mqtt is None) != (topic is None):
        raise click.UsageError("--mqtt and --topic go together.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if mqtt and topic:
        deliveries = world.follow_mqtt(mqtt, topic, **options)
    else:
        # A reader of our own: Python cannot shut down while a thread is waiting on its sys.stdin.
        deliveries = world.follow_lines(open(sys.stdin.fileno(), "rb", closefd=False), **options)  # noqa: SIM115
    totals = {"messages": 0, "observations": 0, "rejected": 0}
    for delivery in deliveries:
        totals["messages"] += delivery.count
        totals["observations"] += len(delivery.observations)
        totals["rejected"] += len(delivery.rejected)
        for rejection in delivery.rejected:
            output.note(rejection)
        if ack:
            output.print_json({"acknowledged": totals["messages"]})
    if not ack:
        output.report(totals, f"Wrote {counted(totals['observations'], 'observation')}.", as_json)
    if totals["rejected"]:
        raise BadInput(f"{counted(totals['rejected'], 'line')} could not be read. All the others were written.")


@click.command()
@click.argument("file", type=FILE)
@on_world
def labels(world: "World", file: Path, as_json: bool) -> None:
    """Teach a world more labels: synonyms, parents, what moves by itself."""
    world.extend_vocabulary(file)
    output.report({"world": world.name}, f'World "{world.name}" now knows the labels in {file}.', as_json)


def _print_loaded(loaded: "Loaded") -> None:
    worlds = loaded.worlds
    where = f'world "{worlds[0].name}"' if len(worlds) == 1 else counted(len(worlds), "world")
    what = f"{counted(loaded.observations, 'observation')} of {counted(loaded.entities, 'entity', 'entities')}"
    if all(each.session is None for each in worlds):
        output.say(f"Read {what}. Nothing changed in {where}.")
    else:
        output.say(f"Loaded {what} into {where}" + (f", as session {worlds[0].session}." if len(worlds) == 1 else "."))
    for each in worlds:
        if each.rooms:
            output.say(f"Its {counted(each.rooms, 'room')} are zones." if each.rooms > 1 else "Its room is a zone.")
        if fit := each.alignment:
            shift = ", ".join(f"{value:.2f}" for value in fit.translation)
            output.say(
                f'Aligned with "{each.name}": turned {fit.yaw_deg:.2f} degrees and shifted ({shift}) m. '
                f"{fit.matched} of {fit.landmarks} still things matched, with a residual of {fit.residual_m:.3f} m."
            )


def _print_dry_run(loaded: "Loaded") -> None:
    output.print_table(("file", "column", "became"), loaded.columns, if_empty="No columns.")
    click.echo()
    rows = (
        (
            each.name,
            each.observations,
            *(f"{low:.2f} to {high:.2f}" for low, high in zip(each.low, each.high, strict=True)),
        )
        for each in loaded.worlds
    )
    output.print_table(("world", "rows", "x (m)", "y (m)", "z (m)"), rows, if_empty="No rows.")
    click.echo("\nNothing was written.")
