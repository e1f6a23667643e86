"""Sightings of moving things, packed column by column: one `Frame` node for those of one time that are alike."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from math import hypot
from typing import Any, NamedTuple

from graph_service.database.connection import Queries, Transaction
from graph_service.scene.nodes import ATTRIBUTE_PREFIX
from graph_service.scene.sighting import NO_ROTATION, NO_SIZE, Sighting
from graph_service.scene.world_record import WorldRecord

_SHAPE = ("length", "width", "height", "qw", "qx", "qy", "qz")
_OPTIONAL = ("facing_deg", "confidence", "uncertainty")
_ALWAYS_WHOLE = ("entities", "tracks", "x", "y")
_FRAMES_PER_READ = 500


class FrameRow(NamedTuple):
    number: int
    hold_us: int
    sighting: Sighting
    """With its z, size and rotation settled, and no unknown attributes."""


def append_rows(transaction: Transaction, world: WorldRecord, rows: Iterable[FrameRow]) -> None:
    # A stored array has one type and no nulls, so rows share a node only if they state the same columns.
    groups: defaultdict[tuple[Any, ...], list[FrameRow]] = defaultdict(list)
    for row in rows:
        seen = row.sighting
        stated = (seen.facing_deg is None, seen.confidence is None, seen.uncertainty is None)
        typed = frozenset((name, type(value)) for name, value in seen.attributes.items()) if seen.attributes else None
        groups[seen.time_us, seen.session, row.hold_us, seen.label, stated, typed].append(row)
    frames: list[dict[str, Any]] = [_packed(group) | {"serial": world.next_serial()} for group in groups.values()]
    for frame in frames:
        world.changes.touch(frame["time_us"], frame["time_us"] + max(frame["hold_us"], world.longest_hold_us))
        world.longest_hold_us = max(world.longest_hold_us, frame["hold_us"])
        world.largest_uncertainty = max(world.largest_uncertainty, *frame.get("uncertainty", [0.0]))
    if frames:
        transaction.run("writes/frames", world=world.name, frames=frames)


def rows_at(queries: Queries, world: str, times_us: Collection[int]) -> Iterator[FrameRow]:
    """The stored rows of those times, in the order of their writing."""
    if times_us:
        for record in queries.run("reads/frames_at", world=world, times_us=list(times_us)):
            yield from unpacked(record["frame"])


def rows_of(queries: Queries, world: str, number: int, from_us: int, until_us: int) -> Iterator[FrameRow]:
    """One entity's rows in a period, by time and then by writing."""
    while from_us <= until_us:
        [page] = queries.run(
            "reads/rows_of_mover",
            world=world,
            number=number,
            from_us=from_us,
            until_us=until_us,
            page=_FRAMES_PER_READ * 20,
        )
        yield from (row_from_cells(cells) for cells in page["rows"])
        if page["last_us"] is None:
            return
        from_us = page["last_us"] + 1


def take_rows(transaction: Transaction, world: str, number: int, rows: Collection[FrameRow]) -> None:
    """Cuts those rows of one entity out of their frames."""
    places = sorted({(row.sighting.time_us, row.sighting.track) for row in rows})
    for start in range(0, len(places), _FRAMES_PER_READ):
        transaction.run("writes/cut_rows", world=world, number=number, places=places[start : start + _FRAMES_PER_READ])


def unpacked(frame: Mapping[str, Any]) -> Iterator[FrameRow]:
    for index in range(len(frame["entities"])):
        yield _row(
            {key: value[index % len(value)] if isinstance(value, list) else value for key, value in frame.items()}
        )


def row_from_cells(cells: Iterable[tuple[str, Any]]) -> FrameRow:
    """From the pairs that `fragments/row_cells.cypher` gives."""
    return _row(dict(cells))


def _row(cell: Mapping[str, Any]) -> FrameRow:
    attributes = {
        key.removeprefix(ATTRIBUTE_PREFIX): value for key, value in cell.items() if key.startswith(ATTRIBUTE_PREFIX)
    }
    sighting = Sighting(
        cell["time_us"], "seen", cell["session"], cell["tracks"], cell["label"], cell["x"], cell["y"], cell["z"],
        (cell["length"], cell["width"], cell["height"]), (cell["qw"], cell["qx"], cell["qy"], cell["qz"]),
        cell.get("facing_deg"), cell.get("confidence"), cell.get("uncertainty"), attributes,
    )  # fmt: skip
    return FrameRow(cell["entities"], cell["hold_us"], sighting)


def _packed(rows: list[FrameRow]) -> dict[str, Any]:
    sightings = [row.sighting for row in rows]
    first = sightings[0]
    fields = dict(zip(Sighting._fields, zip(*sightings, strict=True), strict=True))
    shapes = [(*(seen.size or NO_SIZE), *(seen.rotation or NO_ROTATION)) for seen in sightings]
    columns: dict[str, Any] = {
        "entities": [row.number for row in rows],
        "tracks": fields["track"],
        **{axis: fields[axis] for axis in "xyz"},
        **dict(zip(_SHAPE, zip(*shapes, strict=True), strict=True)),
        **{name: fields[name] for name in _OPTIONAL if fields[name][0] is not None},
        **{ATTRIBUTE_PREFIX + name: [seen.attributes[name] for seen in sightings] for name in first.attributes},
    }
    return {
        name: values[:1] if name not in _ALWAYS_WHOLE and len(set(values)) == 1 else values
        for name, values in columns.items()
    } | {
        "time_us": first.time_us,
        "session": first.session,
        "hold_us": rows[0].hold_us,
        "label": first.label,
        "reach": hypot(*(max(columns[side]) for side in _SHAPE[:3])) / 2,
    }
