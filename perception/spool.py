"""Holds validated observations on disk, so that nothing is written to a world until all of a load is known good."""

import errno
import marshal
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from itertools import compress, groupby, repeat
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple, Self

from perception.column_report import ColumnUse, FileReport
from perception.conversion import Block, convert
from perception.day_numbers import DayNumbers
from perception.errors import UnreadableInput
from perception.formats import TABLE, formats_of, read_format
from perception.formats.reading import FormatOptions, Reading, Setting
from perception.geometry import rotate
from perception.observation import Observation, Vector
from perception.readers import read_blocks
from perception.rows import repeated
from perception.source import Source
from perception.times import find_timezone
from perception.vision.sizes import Sizes

__all__ = ["ColumnUse", "Spool", "WorldSummary"]

# Later versions record which objects are shared, so equal rows would not always give equal bytes.
_MARSHAL_VERSION = 2
_DIGEST_BYTES = 16

_new_observation = partial(tuple.__new__, Observation)


class WorldSummary(NamedTuple):
    name: str
    rows: int
    layout_rows: int
    """Rows with no time."""
    anonymous_rows: int
    """Rows with no id."""
    first_us: int | None
    last_us: int | None
    low: Vector
    high: Vector
    """With `low`, the extent of the centres."""
    digest: str
    """Depends on this world's observations, and not on their order or the files that held them."""


class Spool:
    """Add files, seal, then read each world's batches. Every observation comes back with its world set."""

    def __init__(self, default_world: str) -> None:
        self._default_world = default_world
        # SQLite unlinks a database with no name at once, so even a killed process leaves no file behind.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32000;"
            "CREATE TABLE sightings (world, time_us, id, track_id, place, number, observation)"
        )
        self._world_keys: dict[str, int] = {}
        self._summaries: dict[str, WorldSummary] = {}
        self._places: list[str] = []
        self._identifying_fields: set[str] = set()
        self._columns: dict[ColumnUse, None] = {}
        self._warnings: dict[str, None] = {}
        self.settings: dict[str, Setting] = {}
        """What other tools' files say of each world as a whole."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._database.close()
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise OSError(errno.ENOSPC, "No room for the rows of a load") from error

    def add_files(
        self,
        paths: Sequence[Path],
        source: Source,
        options: FormatOptions,
        sizes: Sizes,
        on_progress: Callable[[int], object] | None = None,
    ) -> None:
        """Tables and other tools' formats alike."""
        formats = formats_of(paths, source, options)
        by_format = {name: list(compress(paths, (each == name for each in formats))) for name in set(formats)}
        for path, name in zip(paths, formats, strict=True):
            if name == TABLE:
                self.add_file(path, source, on_progress)
                continue
            alike = by_format[name]
            reading = Reading(
                path, alike, options, self._default_world, source.timezone, sizes, self._warn, self.settings
            )
            self._add(path, read_format(name, reading), source, on_progress, may_be_empty=len(alike) > 1)
        for setting in self.settings.values():
            if setting.rooms and rotate(source.frame.world_from_source, (0, 0, 1))[2] < 1 - 1e-9:
                raise UnreadableInput(
                    "The source file's frame would tilt the map's rooms. Give a level one, with z up."
                )
            setting.rooms = [room.moved(source.frame.point_in_world) for room in setting.rooms]

    def add_file(self, path: str | Path, source: Source, on_progress: Callable[[int], object] | None = None) -> None:
        """`on_progress` is called with counts of further rows."""
        day_numbers = DayNumbers(source)
        self._add(path, read_blocks(Path(path), source, warn=self._warn), source, on_progress, day_numbers=day_numbers)
        day_numbers.refuse_if_likely()

    def _add(
        self,
        path: str | Path,
        blocks: Iterable[Block],
        source: Source,
        on_progress: Callable[[int], object] | None,
        *,
        may_be_empty: bool = False,
        day_numbers: DayNumbers | None = None,
    ) -> None:
        if source.timezone is not None:
            find_timezone(source.timezone)
        report = FileReport(str(path), source)
        place = None
        for block in blocks:
            numbers, observations, plans = convert(block, source)
            report.note(plans, observations)
            if day_numbers:
                day_numbers.note(block, observations)
            if block.place != place:
                self._places.append(place := block.place)
            if observations:
                self._store(numbers, observations)
                if on_progress:
                    on_progress(len(observations))
        self._columns |= report.columns
        if report.columns or not may_be_empty:
            self._warnings |= dict.fromkeys(report.warnings())

    def seal(self) -> None:
        """Refuses one id or track_id twice at one time in one world."""
        for field in sorted(self._identifying_fields):
            self._refuse_repeats(field)
        self._database.execute("CREATE INDEX IF NOT EXISTS by_time ON sightings (world, time_us)")

    def worlds(self) -> list[WorldSummary]:
        """In order of name."""
        return [self._summaries[name] for name in sorted(self._summaries)]

    def batches(self, world: str, size: int) -> Iterator[list[Observation]]:
        """Layout rows in file order, then timed rows by time. One time is split only if it alone exceeds `size`."""
        key = self._world_keys.get(world)
        layout = self._database.execute(
            "SELECT observation FROM sightings WHERE world = ? AND time_us IS NULL ORDER BY rowid", (key,)
        )
        while batch := _fetch(layout, size):
            yield batch
        timed = self._database.execute(
            "SELECT observation FROM sightings WHERE world = ? AND time_us IS NOT NULL ORDER BY time_us, rowid", (key,)
        )
        pending: list[Observation] = []
        while len(pending := pending + _fetch(timed, size + 1 - len(pending))) > size:
            end = size
            while end and pending[end - 1].time_us == pending[size].time_us:
                end -= 1
            yield pending[: end or size]
            pending = pending[end or size :]
        if pending:
            yield pending

    def first_timed(self, world: str, count: int) -> list[Observation]:
        query = "SELECT observation FROM sightings WHERE world = ? AND time_us IS NOT NULL ORDER BY time_us LIMIT ?"
        return _fetch(self._database.execute(query, (self._world_keys.get(world), count)), count)

    def columns(self) -> list[ColumnUse]:
        return list(self._columns)

    def warnings(self) -> list[str]:
        return list(self._warnings)

    def _warn(self, message: str) -> None:
        self._warnings[message] = None

    def _store(self, numbers: Sequence[int], observations: list[Observation]) -> None:
        columns = dict(zip(Observation._fields, zip(*observations, strict=True), strict=True))
        worlds = columns["world"] = tuple([world or self._default_world for world in columns["world"]])
        packed = list(map(marshal.dumps, zip(*columns.values(), strict=True), repeat(_MARSHAL_VERSION)))
        indexes_by_world: dict[str, list[int]] = {}
        for world, indexes in groupby(range(len(worlds)), worlds.__getitem__):
            indexes_by_world.setdefault(world, []).extend(indexes)
        for world, of_world in indexes_by_world.items():
            self._world_keys.setdefault(world, len(self._world_keys))
            summary = _summarise(world, [observations[at] for at in of_world], [packed[at] for at in of_world])
            self._summaries[world] = _joined(self._summaries[world], summary) if world in self._summaries else summary
        self._identifying_fields.update(field for field in ("id", "track_id") if any(columns[field]))
        keys = map(self._world_keys.__getitem__, worlds)
        place = repeat(len(self._places) - 1)
        self._database.executemany(
            "INSERT INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)",
            zip(keys, columns["time_us"], columns["id"], columns["track_id"], place, numbers, packed, strict=False),
        )

    def _refuse_repeats(self, field: str) -> None:
        repeat_found = self._database.execute(
            f"SELECT world, time_us, {field} FROM sightings WHERE {field} IS NOT NULL "
            f"GROUP BY world, time_us, {field} HAVING count(*) > 1 LIMIT 1"
        ).fetchone()
        if repeat_found:
            rows = self._database.execute(
                f"SELECT place, number FROM sightings WHERE world = ? AND time_us IS ? AND {field} = ? "
                "ORDER BY rowid LIMIT 2",
                repeat_found,
            )
            first, second = (f"{self._places[place]} {number}" for place, number in rows)
            raise repeated(field, repeat_found[2], repeat_found[1], second, first)


def _fetch(cursor: sqlite3.Cursor, count: int) -> list[Observation]:
    return list(map(_new_observation, map(marshal.loads, map(itemgetter(0), cursor.fetchmany(count)))))


def _summarise(world: str, observations: list[Observation], packed: list[bytes]) -> WorldSummary:
    x, y, z, times, ids = (list(map(attrgetter(field), observations)) for field in ("x", "y", "z", "time_us", "id"))
    if None in z:
        z = [seen.z if seen.z is not None else seen.size[2] / 2 if seen.size else 0.0 for seen in observations]
    stated_times = set(times) - {None}
    # A sum of hashes does not depend on order.
    digest = sum([int.from_bytes(blake2b(row, digest_size=_DIGEST_BYTES).digest()) for row in packed])
    return WorldSummary(
        name=world,
        rows=len(observations),
        layout_rows=times.count(None),
        anonymous_rows=ids.count(None),
        first_us=min(stated_times, default=None),
        last_us=max(stated_times, default=None),
        low=(min(x), min(y), min(z)),
        high=(max(x), max(y), max(z)),
        digest=_hexadecimal(digest),
    )


def _joined(a: WorldSummary, b: WorldSummary) -> WorldSummary:
    times = [time_us for time_us in (a.first_us, a.last_us, b.first_us, b.last_us) if time_us is not None]
    return WorldSummary(
        name=a.name,
        rows=a.rows + b.rows,
        layout_rows=a.layout_rows + b.layout_rows,
        anonymous_rows=a.anonymous_rows + b.anonymous_rows,
        first_us=min(times, default=None),
        last_us=max(times, default=None),
        low=(min(a.low[0], b.low[0]), min(a.low[1], b.low[1]), min(a.low[2], b.low[2])),
        high=(max(a.high[0], b.high[0]), max(a.high[1], b.high[1]), max(a.high[2], b.high[2])),
        digest=_hexadecimal(int(a.digest, 16) + int(b.digest, 16)),
    )


def _hexadecimal(digest: int) -> str:
    return (digest % (1 << 8 * _DIGEST_BYTES)).to_bytes(_DIGEST_BYTES).hex()
