"""Loads files: everything is read and checked first, then each world is written as one session."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from graph_service.database.connection import Queries, Transaction
from graph_service.errors import BadInput, in_temporary_files
from graph_service.progress import progress_bar
from graph_service.scene import sessions
from graph_service.scene.clock import DAWN_US, US_PER_S, wall_clock_us
from graph_service.scene.coverage import Coverage, Look, coverage_json
from graph_service.scene.edges import settle
from graph_service.scene.editor import Editor
from graph_service.scene.looks import mark_missed, record_look
from graph_service.scene.pose import Motion
from graph_service.scene.prefetch import prefetched
from graph_service.scene.retention import drop_expired
from graph_service.scene.sparse_sightings import SAMPLE_ROWS, Sparse, sparsest
from graph_service.scene.usual_sizes import sizes_in
from graph_service.scene.vocabulary import vocabulary_with
from graph_service.scene.world_record import WorldRecord, check_name, read_world
from graph_service.scene.writer import Batch, write_batch
from graph_service.telemetry import metrics
from perception.formats.reading import FormatOptions, Room, Setting
from perception.observation import Observation, Vector
from perception.source import Source
from perception.spool import ColumnUse, Spool, WorldSummary
from perception.vision.sizes import Sizes, UsualSize

if TYPE_CHECKING:
    from graph_service.scene.alignment import Fit

ROWS_PER_TRANSACTION = 10_000


@dataclass(frozen=True)
class LoadOptions:
    source: Source
    coverage: Coverage | None = None
    since_us: int | None = None
    align: bool | None = None
    """None loads it as it lies, unless it looks shifted."""
    formats: FormatOptions = field(default_factory=lambda: FormatOptions())


@dataclass(frozen=True)
class Alignment:
    yaw_deg: float
    translation: Vector
    residual_m: float
    matched: int
    landmarks: int


@dataclass
class LoadedWorld:
    name: str
    observations: int
    low: Vector
    high: Vector
    """With `low`, the extent of the centres as they were read."""
    entities: int = 0
    session: int | None = None
    """None where the load changed nothing."""
    alignment: Alignment | None = None
    expired: int = 0
    rooms: int = 0
    """A map's rooms, which become zones."""


@dataclass(frozen=True)
class Loaded:
    observations: int
    entities: int
    worlds: list[LoadedWorld] = field(repr=False)
    columns: list[ColumnUse] = field(repr=False)
    warnings: list[str]


def load(
    connect: Callable[[], Editor] | None,
    default_world: str,
    files: Sequence[Path],
    options: LoadOptions,
    add_rooms: Callable[[Editor, str, Sequence[Room]], None],
) -> Loaded:
    """Connects only once the files are known to be good. With no way to connect it is a dry run."""
    with in_temporary_files(), Spool(default_world) as spool:
        with progress_bar("Reading") as progress:
            spool.add_files(
                files, options.source, options.formats, _usual_sizes(connect, default_world), progress.update
            )
        spool.seal()
        if options.coverage is not None and not spool.worlds():
            raise BadInput("There are no rows, so there is no time or world for this scan. Nothing was marked absent.")
        source_name = options.source.name or ", ".join(path.name for path in files)[:200]
        loads = [_WorldLoad(spool, summary, source_name, options) for summary in spool.worlds()]
        if connect is not None:
            editor = connect()
            for each in loads:
                each.register(editor)
            with progress_bar("Writing", total=sum(each.result.observations for each in loads)) as progress:
                for each in loads:
                    for rows in each.write(editor):
                        progress.update(rows)
                        metrics.OBSERVATIONS.add(rows, "load")
            for name, setting in spool.settings.items():
                if setting.rooms:
                    motion = next((each.motion for each in loads if each.result.name == name), None)
                    add_rooms(editor, name, [room.moved(motion.point) if motion else room for room in setting.rooms])
        worlds = [each.result for each in loads]
        warnings = spool.warnings() + [
            f'{each.expired} rows are older than the history that world "{each.name}" keeps, and were left out.'
            for each in worlds
            if each.expired
        ]
        warnings += [warning for each in loads for warning in each.warnings()]
        totals = (sum(each.observations for each in worlds), sum(each.entities for each in worlds))
        return Loaded(*totals, worlds, spool.columns(), warnings)


def _usual_sizes(connect: Callable[[], Editor] | None, name: str) -> Sizes:
    """Only boxes in pixels need them, so the world is not read until one is asked for."""

    @cache
    def size_of(label: str) -> UsualSize | None:
        world = connect and read_world(connect().database, name)
        return sizes_in(world.vocabulary if world else vocabulary_with("{}"))(label)

    return size_of


@dataclass(frozen=True)
class _Opened:
    session: int
    layout_us: int
    entities_before: int | None = None
    """Set where this very load is already in the world."""


class _WorldLoad:
    def __init__(self, spool: Spool, summary: WorldSummary, source_name: str, options: LoadOptions) -> None:
        check_name(summary.name)
        self._spool = spool
        self._summary = summary
        self._source_name = source_name
        self._options = options
        self.motion: Motion | None = None
        self._hold_us = round(options.source.hold_s * US_PER_S)
        stated = (summary.digest, coverage_json(options.coverage), options.since_us, bool(options.align), self._hold_us)
        self._fingerprint = hashlib.sha256(orjson.dumps(stated)).hexdigest()
        self.result = LoadedWorld(summary.name, summary.rows, summary.low, summary.high)
        self._setting = spool.settings.get(summary.name) or Setting()
        self.result.rooms = len(self._setting.rooms)
        self._own_vocabulary = "{}"

    def warnings(self) -> Iterator[str]:
        if self._sparse:
            interval_s, hold_s = self._sparse.usual_interval_us / US_PER_S, self._options.source.hold_s
            yield (
                f'In world "{self._summary.name}", "{self._sparse.label}" is usually sighted every {interval_s:.4g} s, '
                f"and is lost {hold_s:g} s after each sighting, so rules miss it in between. Sight it more often, "
                f"or undo this load and repeat it with `hold: {math.ceil(interval_s)} s` in a source file (--source)."
            )

    @cached_property
    def _sparse(self) -> Sparse | None:
        sample = self._spool.first_timed(self._summary.name, SAMPLE_ROWS)
        return sparsest(sample, vocabulary_with(self._own_vocabulary), self._hold_us) if sample else None

    def register(self, editor: Editor) -> None:
        """Aligns the load, or refuses it. Writes nothing."""
        world = read_world(editor.database, self._summary.name)
        if world is None:
            return
        world.require_unit("m")
        self._own_vocabulary = world.own_vocabulary
        if self._setting.has_no_clock and world.clock_us is not None and not self._earlier_load(editor.database):
            raise BadInput(
                f'These files number their frames and do not say when they began, and world "{world.name}" already '
                "has a history, with which they would be mixed. Pass --start TIME, or load them into another --world."
            )
        wanted = self._options.align
        if wanted is False or (wanted is None and not self._summary.anonymous_rows) or world.entity_count == 0:
            return
        if earlier := self._earlier_load(editor.database):
            if earlier.get("alignment"):
                self._use(Alignment(**orjson.loads(earlier["alignment"])))
            return
        from graph_service.scene import registration  # scipy is slow to import

        sample = [seen for batch, _ in zip(self._batches(), range(3), strict=False) for seen in batch]
        if wanted:
            self._use(_alignment_of(registration.align(editor.database, world, sample)))
        else:
            registration.refuse_if_shifted(editor.database, world, sample)

    def write(self, editor: Editor) -> Iterator[int]:
        """Yields counts of rows as they are committed. Cut short, the same load run again completes it."""
        name, summary = self._summary.name, self._summary
        opened = editor.change(name, self._open, create=True)
        if opened.entities_before is not None:
            self.result.entities = opened.entities_before
            yield summary.rows
            return
        entities: set[str] = set()
        taken: set[str] = set()
        last_us: int | None = None
        for observations in prefetched(self._batches()):
            if observations[0].time_us != last_us:
                taken = set()
            batch = self._batch(observations, opened, taken)
            written = editor.change(name, partial(write_batch, batch=batch))
            ids = [entity_id for entity_id in written.ids if entity_id is not None]
            last_us = observations[-1].time_us
            if observations[0].time_us != last_us:
                taken = set()
            elif summary.anonymous_rows:
                taken.update(ids)
            entities.update(ids)
            self.result.expired += len(observations) - len(ids)
            yield len(observations)
        self.result.entities = len(entities)
        del entities, taken
        self._look(editor, opened)
        drop_expired(editor, name)
        settle(editor, name)
        self.result.session = editor.change(name, partial(self._finish, opened))

    def _use(self, alignment: Alignment) -> None:
        x, y, z = alignment.translation
        self.result.alignment, self.motion = alignment, Motion(alignment.yaw_deg, (x, y, z))
        if coverage := self._options.coverage:
            self._options = replace(self._options, coverage=coverage.moved(self.motion))

    def _batches(self) -> Iterator[list[Observation]]:
        for batch in self._spool.batches(self._summary.name, ROWS_PER_TRANSACTION):
            yield batch if self.motion is None else list(map(self.motion.observation, batch))

    def _batch(self, observations: list[Observation], opened: _Opened, taken: set[str]) -> Batch:
        coverage = self._options.coverage
        return Batch(
            observations,
            opened.session,
            self._hold_us,
            layout_us=opened.layout_us if observations[0].time_us is None else None,
            records_unchanged=coverage is not None or self._options.since_us is not None,
            whole_look=coverage if len(observations) == self._summary.rows else None,
            taken=taken,
            more_to_come=True,
            must_report=self._options.source.must_report,
        )

    def _earlier_load(self, queries: Queries) -> dict[str, Any] | None:
        rows = queries.run("reads/same_load", world=self._summary.name, fingerprint=self._fingerprint)
        return dict(rows[0]["session"]) if rows else None

    def _open(self, transaction: Transaction, world: WorldRecord) -> _Opened:
        summary, since_us = self._summary, self._options.since_us
        world.require_unit("m")
        if self._setting.view_deg is not None:
            turn_deg = self.motion.yaw_deg if self.motion else 0
            world.view_deg = (self._options.source.frame.facing_in_world(self._setting.view_deg) or 0) + turn_deg
        if earlier := self._earlier_load(transaction):
            if not earlier["finished"]:
                return _Opened(earlier["number"], earlier["layout_us"])
            # A layout holds from its loading. Loaded again, it undoes a newer layout; as a look, anything newer.
            # Timed rows with ids are compared one by one instead, as something else may have corrected them since.
            has_own_times = summary.layout_rows == 0 or since_us is not None
            is_newest_layout = not earlier["newer_layout"] and self._options.coverage is None
            is_compared = summary.anonymous_rows == 0 and self._options.coverage is None
            is_repeat = not is_compared if has_own_times else is_newest_layout
            if is_repeat or world.last_written_session == earlier["number"]:
                return _Opened(earlier["number"], earlier["layout_us"], entities_before=earlier["entities"])
        is_first_layout = summary.layout_rows > 0 and world.first_layout_session is None and since_us is None
        # A scan that saw everything speaks of now, and cannot be put behind what the world already holds.
        is_first_layout &= self._options.coverage is None or world.entity_count == 0
        layout_us = DAWN_US if is_first_layout else wall_clock_us() if since_us is None else since_us
        alignment = self.result.alignment and orjson.dumps(self.result.alignment).decode()
        number = sessions.begin(
            transaction, world, "load", self._source_name, self._options.coverage,
            fingerprint=self._fingerprint, layout_us=layout_us, has_layout=summary.layout_rows > 0, alignment=alignment,
            sparse_label=self._sparse.label if self._sparse else None,
        )  # fmt: skip
        if summary.layout_rows and world.first_layout_session is None:
            world.first_layout_session = number
        world.unfinished_loads = [*world.unfinished_loads, number]
        return _Opened(number, layout_us)

    def _look(self, editor: Editor, opened: _Opened) -> None:
        summary, coverage = self._summary, self._options.coverage
        stated = (summary.first_us, summary.last_us, opened.layout_us if summary.layout_rows else None)
        times_us = [time_us for time_us in stated if time_us is not None and time_us != DAWN_US]
        if coverage is None or not times_us:
            return
        look = Look(opened.session, min(times_us), max(times_us), coverage)
        unseen = editor.change(summary.name, partial(record_look, look=look))
        for start in range(0, len(unseen), ROWS_PER_TRANSACTION):
            ids = unseen[start : start + ROWS_PER_TRANSACTION]
            editor.change(summary.name, partial(mark_missed, look=look, ids=ids))

    def _finish(self, opened: _Opened, transaction: Transaction, world: WorldRecord) -> int | None:
        world.unfinished_loads = [number for number in world.unfinished_loads if number != opened.session]
        if self._setting.last_frame_us is not None:
            world.pass_time_to(min(self._setting.last_frame_us, wall_clock_us()))
        [row] = transaction.run(
            "writes/finish_session", world=world.name, session=opened.session, entities=self.result.entities
        )
        if row["kept"]:
            world.last_written_session = opened.session
            return opened.session
        if world.session_count == opened.session:
            world.session_count -= 1
        return None


def _alignment_of(fit: "Fit") -> Alignment:
    return Alignment(fit.motion.yaw_deg, fit.motion.translation, fit.residual_m, fit.matched, fit.landmarks)
