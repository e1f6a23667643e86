"""Images, video and streams into a world. torch is imported only once a model is needed."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graph_service.errors import BadInput, Cancelled, Unavailable, as_bad_input
from graph_service.progress import announce, progress_bar
from graph_service.scene.editor import Editor
from graph_service.scene.sessions import sessions_of_run
from graph_service.scene.undo import undo
from graph_service.scene.vocabulary import Vocabulary, vocabulary_with
from graph_service.scene.world_record import check_name, read_world
from perception.times import find_timezone
from perception.vision.models import ModelUnavailable, Stopwatch
from perception.vision.replies import Model

if TYPE_CHECKING:
    from graph_service.scene.camera_writer import CameraWriter
    from perception.vision.camera_file import Mount
    from perception.vision.inputs import Input
    from perception.vision.knowledge import Knowledge
    from perception.vision.moments import Moment
    from perception.vision.observer import Observer


@dataclass(frozen=True)
class PerceiveOptions:
    """The defaults are safe for a remote caller's files."""

    labels: Sequence[str] = ()
    """What to look for. With none, all that the detector knows, and what the language model names."""
    detector: str | None = None
    """One of "auto", "detr", "florence-2", a name on the Hub or a folder. By default, the setting."""
    least_score: float | None = None
    masks: bool = True
    depth_model: str | None = None
    time_us: int | None = None
    """When the pictures were taken, or the videos began."""
    timezone: str | None = None
    every_s: float = 0.5
    most_frames: int | None = None
    """Longer videos are sampled more thinly."""
    assume_lens: bool = False
    """With no camera and no EXIF, take an ordinary lens, and state an uncertainty of most of the range."""
    is_local: bool = False
    """The caller is this machine's user: folders, streams, and files that the camera file names may be opened."""
    preview: Path | None = None
    with_cameras: bool = False
    """Each camera is written too, as a point, so that distances can be measured from it."""
    run: str | None = None
    """What an earlier call with the same one wrote is undone first."""


@dataclass(frozen=True)
class Refused:
    file: str
    reason: str


@dataclass
class Covered:
    camera: str
    pictures: int
    coverage: dict[str, Any]
    """Its last view, as a source file would state it."""


@dataclass
class Perceived:
    observations: int = 0
    entities: int = 0
    pictures: int = 0
    """Images and sampled frames."""
    labels: list[str] = field(default_factory=list)
    """What was looked for. A count of anything else says nothing of the pictures."""
    detectors: list[str] = field(default_factory=list)
    cameras: list[Covered] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    """The language model's own words."""
    unplaced: dict[str, int] = field(default_factory=dict)
    """Detections, by label, to which nothing gave a distance. They are not in the world."""
    lens_was_assumed: bool = False
    """Counts and directions then hold, and distances do not."""
    refused: list[Refused] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    model_seconds: float = 0.0
    write_seconds: float = 0.0
    own_seconds: float = 0.0
    """All the rest: decoding, lifting, fusing and tracking."""


def perceive(
    editor: Editor,
    world: str,
    inputs: Sequence[Path | str],
    *,
    camera: Path | Mapping[str, Any] | None = None,
    options: PerceiveOptions | None = None,
    model: Model | None = None,
    stop: threading.Event | None = None,
    on_frame: Callable[[int], object] | None = None,
) -> Perceived:
    """A file that cannot be used is refused by name, and the rest go on; if none can, that is bad input.

    `camera` is a camera file or its contents. `model` is a vision-language model. `stop` ends a stream, and cancels
    work on files. `on_frame` is told the time of each sampled frame of video.
    """
    options = options or PerceiveOptions()
    check_name(world)
    if not (
        0.001 <= options.every_s < math.inf and 0 < (1 if options.least_score is None else options.least_score) <= 1
    ):
        raise BadInput("The time between frames must be at least 1 ms, and the least score above 0 and at most 1.")
    with as_bad_input(), model_faults():
        if options.timezone:
            find_timezone(options.timezone)
        run = _Run(editor, world, options, stop or threading.Event(), on_frame)
        return run.perceive(inputs, _mounts(camera), model)


def knowledge_of(vocabulary: Vocabulary) -> "Knowledge":
    from graph_service.scene.usual_sizes import sizes_in
    from perception.vision.knowledge import Knowledge

    def selects(wanted: str, label: str) -> bool:
        meant, found = vocabulary.meaning(wanted), vocabulary.meaning(label)
        # Not by a label's last word: a detector of stop signs would count no exit signs. COCO's one table is any table.
        wider = vocabulary.ancestry(label) if found.kind in vocabulary.terms or label == "dining table" else []
        return meant.kind == found.kind or meant.kind in wider or (meant.kind, found.kind) == ("worker", "person")

    return Knowledge(sizes_in(vocabulary), lambda label: vocabulary.meaning(label).top_speed, selects)


def _mounts(camera: Path | Mapping[str, Any] | None) -> list["Mount"]:
    from perception.vision.camera_file import parse_mounts, read_mounts

    return [] if camera is None else read_mounts(camera) if isinstance(camera, Path) else parse_mounts(camera, "camera")


@contextmanager
def model_faults() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise Unavailable(f"Images need more libraries ({error}). Install groundgraph[vision].") from error
    except (ModelUnavailable, ConnectionError) as error:
        raise Unavailable(str(error)) from error


class _Run:
    def __init__(
        self, editor: Editor, world: str, options: PerceiveOptions, stop: threading.Event,
        on_frame: Callable[[int], object] | None,
    ) -> None:  # fmt: skip
        self._on_frame = on_frame
        self._editor, self._world, self._options, self._stop = editor, world, options, stop
        self._result, self._writing = Perceived(), Stopwatch()
        self._refused: dict[str, str] = {}
        self._ids: set[str | None] = set()
        self._covered: dict[str, Covered] = {}
        self._fullest: Moment | None = None

    def perceive(self, stated: Sequence[Path | str], mounts: list["Mount"], model: Model | None) -> Perceived:
        from graph_service.scene.camera_writer import CameraWriter
        from perception.vision import moments
        from perception.vision.inputs import inputs_of
        from perception.vision.preview import check_destination

        options, result = self._options, self._result
        streams = self._streams(stated, mounts)
        inputs = (
            []
            if streams
            else inputs_of([Path(each) for each in stated], mounts, self._refuse, look_beside=options.is_local)
        )
        if not streams and not inputs:
            raise BadInput("\n".join(self._refused.values()) or "Give an image, a video or a stream.")
        if options.preview:
            check_destination(options.preview)
        if options.run:
            for session in reversed(sessions_of_run(self._editor.database, self._world, options.run)):
                undo(self._editor, self._world, session)
        observer = self._observer(mounts, model)
        started = time.perf_counter()
        writer = partial(CameraWriter, self._editor, self._world, observer.search, run=options.run)
        if streams:
            live = moments.of_streams(observer, streams, options.every_s, self._stop, announce)
            name = ", ".join(mount.camera.name for _, mount in streams if mount) or "camera"
            with suppress(KeyboardInterrupt):
                self._write(live, writer(name, every_s=options.every_s, is_live=True), None)
        if stills := [each for each in inputs if not each.is_moving_picture]:
            with progress_bar("Looking", total=len(stills), unit="images") as progress:

                def on_picture() -> None:
                    progress.update()
                    self._raise_if_stopped()

                scans = moments.of_pictures(observer, stills, options.time_us, options.timezone, on_picture)
                self._write(scans, writer(_named(stills), every_s=None), lambda _: self._raise_if_stopped())
        if videos := [each for each in inputs if each.is_moving_picture]:
            frames = moments.of_videos(observer, videos, options.time_us, options.every_s, options.most_frames)
            with progress_bar("Watching", unit="frames") as progress:

                def on_frame(moment: "Moment") -> None:
                    progress.update()
                    self._raise_if_stopped()
                    if self._on_frame and moment.time_us is not None:
                        self._on_frame(moment.time_us)

                self._write(frames, writer(_named(videos), every_s=options.every_s), on_frame)
        if not result.pictures and self._refused:
            raise BadInput("\n".join(self._refused.values()))
        result.model_seconds, result.write_seconds = observer.in_models.seconds, self._writing.seconds
        result.own_seconds = time.perf_counter() - started - result.model_seconds - result.write_seconds
        return self._finished(observer)

    def _streams(self, stated: Sequence[Path | str], mounts: list["Mount"]) -> list[tuple[str, "Mount | None"]]:
        if not self._options.is_local:
            return []
        urls = [each for each in stated if isinstance(each, str) and "://" in each]
        if urls and (len(stated) > 1 or len(mounts) > 1):
            raise BadInput("Give one stream by itself. For several, give each camera a `stream` in the camera file.")
        streams: list[tuple[str, Mount | None]] = [(url, mounts[0] if mounts else None) for url in urls]
        streams += [(mount.stream, mount) for mount in mounts if mount.stream and not stated]
        if streams and not mounts and not self._options.assume_lens:
            raise BadInput("A stream does not say what its lens is, so pixels give no metres. Give a camera file.")
        if any(mount and (mount.pose or mount.depth or mount.lidar) for _, mount in streams):
            raise BadInput("Depth, lidar and pose files go with images, not streams. Remove them from the camera file.")
        return streams

    def _observer(self, mounts: list["Mount"], model: Model | None) -> "Observer":
        from perception.vision.depth import metric_model
        from perception.vision.detection import LEAST_SCORE, Search
        from perception.vision.observer import Observer

        options, settings = self._options, self._editor.database.settings
        record = read_world(self._editor.database, self._world)
        if record and record.entity_count and not (mounts and mounts[0].is_placed):
            raise BadInput(
                f'World "{self._world}" already holds things, and nothing says where this camera stands among them. '
                "Give a camera file with height_m, world_from_camera or floor_points, or use a new world."
            )
        knowledge = knowledge_of(record.vocabulary if record else vocabulary_with("{}"))
        search = Search(options.detector or settings.detector, knowledge.selects, options.least_score or LEAST_SCORE)
        search.require(options.labels)
        if depth_model := options.depth_model or settings.depth_model:
            metric_model(depth_model)
        return Observer(
            search, self._refuse, knowledge, model, is_open_to_more=not options.labels, use_masks=options.masks,
            depth_model=depth_model, assume_lens=options.assume_lens,
        )  # fmt: skip

    def _write(
        self, moments: Iterator["Moment"], writer: "CameraWriter", before_each: Callable[["Moment"], None] | None
    ) -> None:
        from graph_service.scene.camera_writer import view_of

        options, result = self._options, self._result
        try:
            for moment in moments:
                if before_each:
                    before_each(moment)
                observations = moment.observations() + (moment.cameras() if options.with_cameras else [])
                with self._writing.running():
                    ids = writer.write(moment, observations)
                self._ids.update(ids)
                result.observations += len(ids)
                result.pictures += len(moment.views)
                for view in (each for each in moment.views if not each.is_blank):
                    covered = self._covered.setdefault(view.camera.name, Covered(view.camera.name, 0, {}))
                    covered.pictures, covered.coverage = covered.pictures + 1, view_of(view).as_mapping()
                if options.preview and len(moment.things) >= len(self._fullest.things if self._fullest else ()):
                    self._fullest = moment
        except KeyboardInterrupt:
            writer.finish()
            raise
        with self._writing.running():
            writer.finish()

    def _finished(self, observer: "Observer") -> Perceived:
        from perception.vision.preview import write_preview

        result = self._result
        result.entities, result.cameras = len(self._ids - {None}), list(self._covered.values())
        result.labels, result.detectors = observer.search.labels, observer.search.model_names
        result.descriptions, result.unplaced = observer.summaries, dict(observer.unplaced)
        result.lens_was_assumed = observer.lens_was_assumed
        result.refused = [Refused(*each) for each in self._refused.items()]
        result.warnings = [*observer.warnings] + [
            f'{count} of "{label}" could not be placed, and were left out. Give the label a usual size, or depth.'
            for label, count in result.unplaced.items()
        ]
        if None in self._ids:
            result.warnings.append("Some pictures are older than the history that this world keeps, and were left out.")
        if self._options.preview and self._fullest:
            write_preview(self._fullest, self._options.preview)
        return result

    def _refuse(self, file: Path | str, reason: str) -> None:
        self._refused.setdefault(str(file), reason)

    def _raise_if_stopped(self) -> None:
        if self._stop.is_set():
            raise Cancelled("The task was cancelled.")


def _named(inputs: Sequence["Input"]) -> str:
    return ", ".join(each.path.name for each in inputs[:20])
