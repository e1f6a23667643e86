"""Decides, once for each set of headers, what each column is."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from perception import cells
from perception.errors import UnreadableInput
from perception.fields import (
    ANGLES,
    CORNERS,
    DISTANCES,
    FIELDS,
    PIXELS,
    POSITION,
    SIZE,
    Unit,
    field_named,
    split_unit,
    units_of,
)
from perception.json_paths import path_steps, starts_at_message
from perception.source import Source
from perception.wording import listed, quoted, suggestion

MAX_COLUMNS = 1000


class Column(NamedTuple):
    position: int
    header: str
    unit: Unit | None = None


class Plan(NamedTuple):
    headers: tuple[str, ...]
    fields: dict[str, Column]
    attributes: dict[str, Column]


@lru_cache(maxsize=256)
def make_plan(headers: tuple[str, ...], source: Source, *, is_table: bool) -> Plan:
    """A table must have every column that the source names, while a JSON row may leave some out."""
    columns = _named_columns(headers)
    fields: dict[str, Column] = {}
    attributes: dict[str, Column] = {}
    used = set(source.ignored)
    for target, header in source.columns.items():
        name = header.lower()
        if name in columns:
            used.add(name)
            if target in FIELDS:
                fields[target] = columns[name]._replace(unit=_mapped_unit(target, name, source))
            else:
                attributes[target] = columns[name]
        elif is_table or target == "time":
            raise UnreadableInput(
                f"there is no column {quoted(header)}, which the source file gives for {target}. "
                + suggestion(header, columns)
            )
        if (steps := path_steps(name)) and len(steps) > 1 and not starts_at_message(name):
            used.add(str(steps[0]))
    spare = {name: column for name, column in columns.items() if name not in used}
    fields |= _self_named_fields(spare, source)
    taken = {column.position for column in fields.values()}
    for name, column in spare.items():
        is_replaced = name in source.columns or name in source.constants
        if column.position not in taken and not is_replaced:
            attributes[name] = column
    _check_required(fields, columns, source)
    return Plan(headers, fields, attributes)


def count_fields(cells_of_row: Sequence[object], source: Source, *, positions_only: bool = False) -> int:
    """How many fields these cells would name, were they the header."""
    mapped = {header.lower(): target for target, header in source.columns.items()}
    names = {cell.strip().lower() for cell in cells_of_row[:MAX_COLUMNS] if isinstance(cell, str) and len(cell) < 300}
    found = {mapped.get(name) or (field_named(name) or (None,))[0] for name in names}
    return len(found & ({*POSITION, *CORNERS} if positions_only else set(FIELDS)))


def _named_columns(headers: tuple[str, ...]) -> dict[str, Column]:
    if len(headers) > MAX_COLUMNS:
        raise UnreadableInput(f"there are {len(headers):,} columns. Keep at most {MAX_COLUMNS:,}.")
    columns: dict[str, Column] = {}
    for position, header in enumerate(headers):
        if not isinstance(header, str):
            raise UnreadableInput(f"the key {quoted(header)} is not text. Name each column with text.")
        if name := (cells.name(header) or "").lower():
            if name in columns:
                raise UnreadableInput(
                    f"columns {columns[name].position + 1} and {position + 1} are both {quoted(name)}. Rename one."
                )
            columns[name] = Column(position, header.strip())
    return columns


def _mapped_unit(field: str, name: str, source: Source) -> Unit | None:
    _, suffix = split_unit(name.replace(".", "_"))
    if unit := _agreed_unit(field, units_of(field).get(suffix or ""), name, source):
        return unit
    is_bracketed = suffix and name.endswith((")", "]")) and not suffix.isdigit()
    if field in ANGLES or (field in DISTANCES and (suffix in PIXELS or is_bracketed)):
        example = "rad" if field in ANGLES else "mm"
        raise UnreadableInput(
            f"column {quoted(name)} is in no known unit. State one in the source file: units: {{{field}: {example}}}."
        )
    return None


def _agreed_unit(field: str, in_header: Unit | None, name: str, source: Source) -> Unit | None:
    in_source = source.units.get(field)
    if in_header and in_source and in_header != in_source:
        raise UnreadableInput(
            f"column {quoted(name)} says {in_header.name}, but the source file says that {field} is in "
            f"{in_source.name}. Correct one of them."
        )
    return in_header or in_source


def _self_named_fields(spare: dict[str, Column], source: Source) -> dict[str, Column]:
    candidates: dict[str, list[Column]] = {}
    for name, column in spare.items():
        field, unit = field_named(name) or (None, None)
        if field is None or field in source.columns or field in source.constants:
            continue
        if any(corner in source.columns for corner in CORNERS) and field in (*POSITION, *SIZE):
            continue
        # A bare "yaw" is in radians as often as in degrees.
        if field not in ANGLES or unit or field in source.units:
            candidates.setdefault(field, []).append(column._replace(unit=unit))
    fields: dict[str, Column] = {}
    for field, rivals in candidates.items():
        rivals = [column for column in rivals if column.header.lower() in (field, f"{field}_deg")][:1] or rivals
        if len(rivals) > 1:
            raise UnreadableInput(
                f"columns {listed(column.header for column in rivals)} each give {field}. "
                "Keep one, or choose one under columns: in a source file."
            )
        fields[field] = rivals[0]._replace(unit=_agreed_unit(field, rivals[0].unit, rivals[0].header, source))
    return fields


def _check_required(fields: dict[str, Column], columns: dict[str, Column], source: Source) -> None:
    needed = [POSITION[axis] for axis in source.frame.needed_axes]
    if any(corner in source.columns for corner in CORNERS):
        needed = [f"{axis}_{end}" for axis in needed for end in ("min", "max")]
    for field in ("label", *needed):
        if field in fields or field in source.constants:
            continue
        if field in source.columns:
            raise UnreadableInput(f"there is nothing at {quoted(source.columns[field])}, which gives {field}. Add it.")
        similar = [column.header for name, column in columns.items() if re.match(rf"{field}[\W_]", name)]
        if similar and field != "label":
            raise UnreadableInput(
                f"there is no column {quoted(field)}, and {quoted(similar[0])} is not in a known unit of length, so it "
                f"is not taken as metres. Give {field} in metres, or map the column and its unit in a source file."
            )
        present = f"The columns are {listed(column.header for column in columns.values())}. " if columns else ""
        raise UnreadableInput(
            f"there is no column {quoted(field)}. {present}Add it, or map it in a source file (--source)."
        )
