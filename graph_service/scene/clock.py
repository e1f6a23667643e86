"""Times: whole microseconds inside, datetimes in UTC outside."""

import time
from datetime import UTC, datetime, timedelta

from graph_service.database.library import constants
from graph_service.errors import BadInput, as_bad_input
from perception.times import parse_time

Time = datetime | str | int | float
"""A datetime or ISO 8601 text with an offset, or Unix seconds."""

DAWN_US: int = constants()["DAWN_US"]
FOREVER_US: int = constants()["FOREVER_US"]
US_PER_S = 1_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FURTHEST_AHEAD_US = 86_400 * US_PER_S


def wall_clock_us() -> int:
    return time.time_ns() // 1000


def to_us(value: Time, timezone: str | None = None) -> int:
    with as_bad_input():
        return parse_time(value, timezone)


def stated_us(value: Time | None, timezone: str | None = None) -> int:
    """The time at which something is said to have happened: by default now, and never far ahead."""
    if value is None:
        return wall_clock_us()
    time_us = to_us(value, timezone)
    if time_us > wall_clock_us() + _FURTHEST_AHEAD_US:
        raise BadInput(f'The time "{value}" is more than a day in the future. Check its year and unit.')
    return time_us


def to_datetime(time_us: int) -> datetime:
    return _EPOCH + timedelta(microseconds=time_us)


def optional_datetime(time_us: int | None) -> datetime | None:
    """None for no time, and for the open ends of history."""
    return None if time_us is None or time_us in (DAWN_US, FOREVER_US) else to_datetime(time_us)


def as_at(time_us: int | None) -> float | None:
    """The form in which queries take `at`. A double holds today's Unix seconds to a quarter of a microsecond."""
    return None if time_us is None else time_us / US_PER_S
