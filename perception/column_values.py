"""Converts a whole column at once, which keeps Python's loop out of the common case."""

import math
import time
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeVar

from perception import cells
from perception.errors import UnreadableInput
from perception.fields import CORNERS, POSITION, SIZE, Unit
from perception.observation import MAX_COORDINATE_M, MAX_SIZE_M
from perception.source import Source
from perception.times import format_time, parse_formatted_time, parse_time, time_from_ticks
from perception.wording import quoted

Value = TypeVar("Value")

_DAY_US = 86_400_000_000
_MAX_ANGLE_DEG = 1e9
_RANGES = {
    **dict.fromkeys((*POSITION, *CORNERS), (-MAX_COORDINATE_M, MAX_COORDINATE_M)),
    **dict.fromkeys((*SIZE, "uncertainty"), (0.0, MAX_SIZE_M)),
    "confidence": (0.0, 1.0),
}
# Python holds 1, 1.0 and True equal, so a column that mixes them cannot be looked up by value.
_DISTINCT_BY_VALUE = [{kind, type(None)} for kind in (str, int, float, bool)]


def converted(convert: Callable[[Any], Value], column: Sequence[Any]) -> list[Value]:
    """`convert` of each cell, called once for each distinct cell."""
    if len(column) > 1 and any(map(set(map(type, column)).issubset, _DISTINCT_BY_VALUE)):
        values = {cell: convert(cell) for cell in set(column)}
        return list(map(values.__getitem__, column))
    return list(map(convert, column))


def numbers(field: str, column: Sequence[Any], unit: Unit | None, decimal_mark: str | None) -> Sequence[float | None]:
    """In metres, degrees or wholes, and within the field's range."""
    scale = unit.scale if unit else 1.0
    values: Sequence[float | None]
    # Adding zero turns -0.0, which only some formats can hold, into 0.0.
    if (stated := _plain_numbers(column, decimal_mark)) is not None:
        values = stated = [value * scale + 0.0 for value in stated] if scale != 1 or 0.0 in stated else stated
    else:
        values = converted(lambda cell: _scaled(cell, field, scale, decimal_mark), column)
        stated = [value for value in values if value is not None]
    if stated:
        _check_range(field, min(stated), max(stated))
    return values


def _scaled(cell: object, field: str, scale: float, decimal_mark: str | None) -> float | None:
    if field == "confidence" and isinstance(cell, str) and cell.rstrip().endswith("%"):
        percent = cells.number(cell.rstrip()[:-1], decimal_mark)
        return None if percent is None else percent / 100
    value = cells.number(cell, decimal_mark)
    return None if value is None else value * scale + 0.0


def _plain_numbers(column: Sequence[Any], decimal_mark: str | None) -> list[float] | None:
    """None if any cell needs a closer look."""
    kinds = set(map(type, column))
    if kinds == {str}:
        text = "".join(column)
        if "_" in text or (decimal_mark == "," and "." in text):
            return None
        if decimal_mark == ",":
            column = [cell.replace(",", ".") for cell in column]
    elif not kinds <= {float, int}:
        return None
    try:
        values = list(map(float, column))
    except (ValueError, OverflowError):
        return None
    return values if math.isfinite(sum(values)) else None


def _check_range(field: str, least: float, most: float) -> None:
    low, high = _RANGES.get(field, (-_MAX_ANGLE_DEG, _MAX_ANGLE_DEG))
    if low <= least and most <= high:
        return
    value = least if least < low else most
    if field == "confidence":
        raise UnreadableInput(
            f"{value:g} is not between 0 and 1. If it is a percentage, name the column confidence_pct."
        )
    if value < 0 and low == 0:
        raise UnreadableInput(f"{field} is negative ({value:g} m). Give 0 or more, or leave it empty.")
    limit = f"{high:,.0f} m" if field in _RANGES else f"{high:,.0f}"
    raise UnreadableInput(f"{field} is {value:g}, beyond the limit of {limit}. Check the value and its unit.")


def times(column: Sequence[Any], unit: Unit | None, source: Source, decimal_mark: str | None) -> list[int | None]:
    latest_us = time.time_ns() // 1000 + _DAY_US
    timezone = "UTC" if unit and unit.name == "utc" else source.timezone
    tick_ns = round(unit.scale * 1e9) if unit and unit.name != "utc" else None

    def convert(cell: Any) -> int | None:
        if cells.is_unstated(cell):
            return None
        if isinstance(cell, date):
            moment = cell if isinstance(cell, datetime) else datetime.combine(cell, datetime.min.time())
            time_us = parse_time(moment, timezone)
        elif source.time_format:
            time_us = parse_formatted_time(cells.name(cell) or "", source.time_format, timezone)
        elif tick_ns:
            time_us = time_from_ticks(_ticks(cell, decimal_mark), tick_ns)
        elif cells.could_mark_thousands(cell):
            time_us = parse_time(cells.number(cell, decimal_mark) or 0.0)
        else:
            time_us = parse_time(str(cell) if isinstance(cell, Decimal) else cell, timezone)
        if time_us > latest_us:
            raise UnreadableInput(
                f"time {quoted(cell)} is {format_time(time_us)}, over a day in the future. "
                "Check the source's clock and the column's unit."
            )
        return time_us

    return converted(convert, column)


def _ticks(cell: object, decimal_mark: str | None) -> int | float:
    value = cells.number(cell, decimal_mark) or 0.0
    is_whole = isinstance(cell, int) or (isinstance(cell, str) and cell.strip().isdecimal() and len(cell) < 30)
    return int(str(cell)) if is_whole else value
