"""Finds the rows in a JSON value, and gives each the fields that a source takes from elsewhere in it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from perception.cells import MAX_NAME_CHARACTERS
from perception.errors import UnreadableInput
from perception.fields import field_named
from perception.json_paths import MISSING, follow, path_steps, starts_at_message
from perception.plan import count_fields
from perception.source import Source
from perception.wording import listed, quoted

Record = Mapping[str, Any]
_SHARED_BY_A_MESSAGE = ("time", "world")


def records_in(value: object, source: Source) -> list[Any]:
    """The rows of a row, a list of rows, a message or a list of messages. Whether each is a row is checked later."""
    if source.rows_path is not None:
        steps = path_steps(source.rows_path)
        is_list_of_messages = isinstance(value, list) and steps and isinstance(steps[0], str)
        messages = value if is_list_of_messages and isinstance(value, list) else [value]
        return [row for message in messages for row in _rows_at(source.rows_path, message, source)]
    if isinstance(value, list):
        return with_paths(value, source)
    if not isinstance(value, Mapping):
        raise UnreadableInput(f"{quoted(value)} is not a row. Give an object with label, x and y, or a list of them.")
    holders = [key for key, held in value.items() if isinstance(held, list) and (not held or isinstance(held[0], dict))]
    if not holders:
        return with_paths([value], source)
    holders = [key for key in holders if value[key]] or holders[:1]
    if _is_row(value, source):
        return with_paths([value], source)
    if len(holders) > 1:
        raise UnreadableInput(f"holds several lists: {listed(holders)}. Name one with rows: in a source file.")
    shared = {key: held for key, held in value.items() if _field_of(key) in _SHARED_BY_A_MESSAGE}
    return with_paths([_inheriting(row, shared) for row in value[holders[0]]], source, value)


def with_paths(rows: list[Any], source: Source, message: object = None) -> list[Any]:
    """Each row, with a further key for each of the source's paths that leads somewhere."""
    paths = [path for path in source.columns.values() if "." in path or "[" in path]
    if not paths:
        return rows
    return [_with_paths(row, paths, message) if isinstance(row, Mapping) else row for row in rows]


def _with_paths(row: Record, paths: list[str], message: object) -> Record:
    extended = dict(row)
    for path in paths:
        value = follow(message if message is not None and starts_at_message(path) else row, path)
        if value is not MISSING:
            extended[path] = value
    return extended


def _is_row(value: Record, source: Source) -> bool:
    return count_fields(list(with_paths([value], source)[0]), source, positions_only=True) > 0


def _inheriting(row: object, shared: Record) -> object:
    if not shared or not isinstance(row, Mapping):
        return row
    own = set(map(_field_of, row))
    return {**{key: held for key, held in shared.items() if _field_of(key) not in own}, **row}


@lru_cache(maxsize=1024)
def _field_of(key: object) -> str | None:
    named = field_named(str(key).strip().lower()[:MAX_NAME_CHARACTERS])
    return named[0] if named else None


def _rows_at(path: str, message: object, source: Source) -> list[Any]:
    rows = follow(message, path)
    if rows is None:
        return []
    if isinstance(rows, Mapping):
        rows = [rows]
    if not isinstance(rows, list):
        keys = f" It has {listed(message)}." if isinstance(message, Mapping) and message else ""
        raise UnreadableInput(f"has no list at {quoted(path)}.{keys} Correct rows: in the source file.")
    return with_paths(rows, source, message)
