"""Turns blocks of rows into observations, and says where the first fault is."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from perception import cells
from perception.column_values import converted, numbers, times
from perception.errors import UnreadableInput
from perception.fields import FIELDS, NUMERIC, POSITION, Unit
from perception.observation import Observation
from perception.placement import place
from perception.plan import Plan, make_plan
from perception.source import Source
from perception.wording import quoted

_new_observation = partial(tuple.__new__, Observation)


class Block(NamedTuple):
    """Some consecutive rows of a file or a message."""

    place: str
    """What comes before a row's number in a message: "scan.csv, row"."""
    numbers: Sequence[int]
    rows: Sequence[Any]
    plan: Plan | None = None
    """For a table, whose rows are sequences. Without it they are mappings, each with its own keys."""
    decimal_mark: str | None = None


class Converted(NamedTuple):
    numbers: Sequence[int]
    observations: list[Observation]
    plans: list[Plan]


class _BadColumn(UnreadableInput):
    """Its message starts with the column's name."""


def convert(block: Block, source: Source) -> Converted:
    """The block's observations, in order, without the rows whose label the source leaves out."""
    try:
        return _convert(block, source)
    except UnreadableInput:
        # Columns are converted whole, so only a second pass can tell which row was at fault.
        for number, row in zip(block.numbers, block.rows, strict=True):
            try:
                _convert(block._replace(numbers=[number], rows=[row]), source)
            except UnreadableInput as error:
                joint = "," if isinstance(error, _BadColumn) else ":"
                raise UnreadableInput(f"{block.place} {number}{joint} {error}") from None
        raise


def _convert(block: Block, source: Source) -> Converted:
    groups = [(block.plan, range(len(block.rows)), block.rows)] if block.plan else _by_keys(block.rows, source)
    indexes: list[int] = []
    observations: list[Observation] = []
    for plan, kept, rows in groups:
        if None in source.labels.values():
            wanted = [label is not None for label in _labels(plan, list(zip(*rows, strict=True)), source, len(rows))]
            kept = [index for index, is_wanted in zip(kept, wanted, strict=True) if is_wanted]
            rows = [row for row, is_wanted in zip(rows, wanted, strict=True) if is_wanted]
        if rows:
            indexes += kept
            observations += _observations(plan, rows, source, source.decimal_mark or block.decimal_mark)
    plans = [plan for plan, _, _ in groups]
    if len(groups) == 1 and len(indexes) == len(block.rows):
        return Converted(block.numbers, observations, plans)
    order = sorted(range(len(indexes)), key=indexes.__getitem__)
    return Converted([block.numbers[indexes[at]] for at in order], [observations[at] for at in order], plans)


def _by_keys(records: Sequence[Any], source: Source) -> list[tuple[Plan, Sequence[int], Sequence[Any]]]:
    indexes_by_keys: dict[tuple[str, ...], list[int]] = {}
    for index, record in enumerate(records):
        if type(record) is not dict and not isinstance(record, Mapping):
            raise UnreadableInput(f"{quoted(record)} is not a row. Give an object with label, x and y.")
        indexes_by_keys.setdefault(tuple(record), []).append(index)
    return [
        (make_plan(keys, source, is_table=False), indexes, [records[index].values() for index in indexes])
        for keys, indexes in indexes_by_keys.items()
    ]


def _labels(plan: Plan, columns: Sequence[Sequence[Any]], source: Source, count: int) -> Sequence[Any]:
    labels = _field("label", plan, columns, source, None, count) if count else []
    return [source.labels.get(label.lower(), label) for label in labels] if source.labels else labels


def _observations(plan: Plan, rows: Sequence[Any], source: Source, decimal_mark: str | None) -> list[Observation]:
    count = len(rows)
    columns = list(zip(*rows, strict=True))
    labels = _labels(plan, columns, source, count)
    stated = {
        field: _field(field, plan, columns, source, decimal_mark, count)
        for field in (*plan.fields, *source.constants)
        if field != "label" and field in FIELDS
    }
    rest = (
        stated.get(field) or repeat(None) for field in ("id", "track_id", "time", "world", "confidence", "uncertainty")
    )
    attributes = _attributes(plan, columns, source, decimal_mark, count)
    return list(map(_new_observation, zip(labels, *place(stated, source, count), *rest, attributes, strict=False)))


def _field(
    field: str, plan: Plan, columns: Sequence[Sequence[Any]], source: Source, decimal_mark: str | None, count: int
) -> Sequence[Any]:
    column = plan.fields.get(field)
    try:
        if column is None:
            return list(_values(field, [source.constants[field]], None, source, None)) * count
        return _values(field, columns[column.position], column.unit, source, decimal_mark)
    except UnreadableInput as error:
        where = f"column {quoted(column.header)}" if column else f"the source file's constant {field}"
        raise _BadColumn(f"{where}: {error}") from None


def _values(
    field: str, column: Sequence[Any], unit: Unit | None, source: Source, decimal_mark: str | None
) -> Sequence[Any]:
    values: Sequence[Any]
    if field in NUMERIC:
        values = numbers(field, column, unit, decimal_mark)
    elif field == "time":
        values = times(column, unit, source, decimal_mark)
    else:
        values = converted({"track_id": cells.track_id, "label": cells.label}.get(field, cells.name), column)
    axis = field.partition("_")[0]
    is_required = field == "label" or (axis in POSITION and POSITION.index(axis) in source.frame.needed_axes)
    if is_required and None in values:
        raise UnreadableInput(f"{field} has no value. Fill it in, or remove the row.")
    return values


def _attributes(
    plan: Plan, columns: Sequence[Sequence[Any]], source: Source, decimal_mark: str | None, count: int
) -> list[dict[str, Any]]:
    values: dict[str, Sequence[Any]] = {
        name: [value] * count for name, value in source.constants.items() if name not in FIELDS
    }
    read = partial(cells.attribute, decimal_mark=decimal_mark) if decimal_mark else cells.attribute
    for name, column in plan.attributes.items():
        try:
            values[name] = converted(read, columns[column.position])
        except UnreadableInput as error:
            raise _BadColumn(f"column {quoted(column.header)}: {error}") from None
    if "px" in values.get("unit", ()):
        raise UnreadableInput('its unit is "px", and a table is in metres. A page is read with `groundgraph measure`.')
    attributes: list[dict[str, Any]] = [{} for _ in range(count)]
    # Sorted, so that the order of a file's columns leaves no trace in its observations.
    for name in sorted(values):
        for of_row, value in zip(attributes, values[name], strict=True):
            of_row[name] = value
    return attributes
