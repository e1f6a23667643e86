"""Live rows, from a mutation, a stream or Python, as observations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from perception.conversion import Block, convert
from perception.errors import UnreadableInput
from perception.observation import Observation
from perception.records import with_paths
from perception.source import Source
from perception.wording import quoted


def parse_rows(rows: Sequence[Mapping[str, Any]], source: Source, *, origin: str = "rows") -> list[Observation]:
    """The rows' observations, in order. `origin` names the rows in messages, which count them from 1."""
    if isinstance(rows, str | bytes) or not isinstance(rows, Sequence):
        raise UnreadableInput(f"{origin}: {quoted(rows)} is not a list. Give a list of objects with label, x and y.")
    return parse_records(with_paths(list(rows), source), source, origin)


def parse_records(records: Sequence[Any], source: Source, origin: str) -> list[Observation]:
    """As `parse_rows`, for rows whose paths have been followed."""
    numbers, observations, _ = convert(Block(f"{origin}, row", range(1, len(records) + 1), records), source)
    first_numbers: dict[tuple[object, ...], int] = {}
    for number, seen in zip(numbers, observations, strict=True):
        for identity in identities(seen):
            if (first := first_numbers.setdefault(identity, number)) != number:
                raise repeated(*identity[:3], f"{origin}, row {number}", f"row {first}")
    return observations


def identities(seen: Observation) -> Iterator[tuple[str, str, int | None, str | None]]:
    """What no two observations may share: a field, its value, a time and a world."""
    if seen.id is not None:
        yield ("id", seen.id, seen.time_us, seen.world)
    if seen.track_id is not None:
        yield ("track_id", seen.track_id, seen.time_us, seen.world)


def repeated(field: str, key: str, time_us: int | None, place: str, first_place: str) -> UnreadableInput:
    when = "and neither has a time" if time_us is None else "at the same time"
    return UnreadableInput(
        f"{place}: {field} {quoted(key)} is also in {first_place}, {when}. "
        f"Give each thing its own {field}, or each sighting its own time."
    )
