"""Times as people and machines write them, to and from whole microseconds since 1970."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

from perception.errors import UnreadableInput
from perception.wording import quoted, suggestion

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_FIRST_US = (datetime.min.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
_LAST_US = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
_MAX_UNIX_SECONDS = 1e11
_MAX_TIME_CHARACTERS = 100

_NUMBER = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?")
_ROUNDS_UP = re.compile(r"[.,]\d{6}[5-9]")
_ISO_DATE = re.compile(r"\d{4}-?\d\d-?\d\d(?:[Tt ]|$)|\d{4}-?W")
_HOW_TO_WRITE = "Write it as 2026-03-01T10:00:00+01:00 or in Unix seconds, or give time_format in a source file."


def parse_time(value: str | int | float | datetime, timezone: str | None = None) -> int:
    """Microseconds since 1970, from a date and time or Unix seconds. `timezone` serves where no offset is given."""
    if isinstance(value, datetime):
        return _from_datetime(value, timezone, value)
    if isinstance(value, str):
        text = value.strip()
        if len(text) > _MAX_TIME_CHARACTERS:
            raise _not_a_time(value)
        if not _NUMBER.fullmatch(text):
            return _from_datetime(_spelled(text), timezone, value) + bool(_ROUNDS_UP.search(text))
        return _from_unix_seconds(float(text.replace(",", ".")), value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise _not_a_time(value)
    return _from_unix_seconds(value, value)


def parse_formatted_time(text: str, time_format: str, timezone: str | None) -> int:
    """Microseconds since 1970, from text in a strptime format."""
    try:
        moment = datetime.strptime(text.strip(), time_format)  # noqa: DTZ007
    except (ValueError, re.error):
        raise UnreadableInput(
            f"time {quoted(text)} does not match time_format {quoted(time_format)}. Correct one of them."
        ) from None
    return _from_datetime(moment, timezone, text)


def time_from_ticks(ticks: int | float, tick_ns: int) -> int:
    """Microseconds since 1970, from a count of ticks since then. Whole counts lose nothing to floating point."""
    if not _FIRST_US <= ticks * tick_ns // 1000 < _LAST_US:
        raise UnreadableInput(f"time {quoted(ticks)} is out of range. Check the column's unit.")
    return (ticks * tick_ns + 500) // 1000 if isinstance(ticks, int) else round(ticks * (tick_ns / 1000))


def format_time(time_us: int) -> str:
    """ISO 8601, in UTC."""
    return (_EPOCH + timedelta(microseconds=time_us)).isoformat()


@lru_cache(maxsize=32)
def find_timezone(name: str) -> tzinfo:
    """The zone with this IANA name, in any letter case, or this fixed offset (+01:00)."""
    from zoneinfo import ZoneInfo, available_timezones

    try:
        if name.startswith(("+", "-")) and (offset := datetime.strptime(name, "%z").tzinfo):
            return offset
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        names = {known.lower(): known for known in sorted(available_timezones())}
    if name.lower() in names:
        return ZoneInfo(names[name.lower()])
    by_city = [known for lower, known in names.items() if lower.endswith("/" + name.lower())]
    advice = suggestion(name, by_city or names.values())
    if not by_city and not advice.startswith("Did"):
        advice = "Use a name such as Europe/Berlin or UTC."
    raise UnreadableInput(f"timezone {quoted(name)} is not known. {advice}")


def _not_a_time(value: object) -> UnreadableInput:
    return UnreadableInput(f"{quoted(value)} is not a time. {_HOW_TO_WRITE}")


def _from_unix_seconds(seconds: int | float, written: object) -> int:
    if not abs(seconds) < 1e20:
        raise _not_a_time(written)
    if seconds % 1 == 0 and _COMPACT_DATE.fullmatch(str(int(seconds))):
        raise UnreadableInput(f"time {quoted(written)} looks like a date (YYYYMMDD), not Unix seconds. {_HOW_TO_WRITE}")
    if seconds >= _MAX_UNIX_SECONDS:
        unit, word = ("ms", "milli") if seconds < 1e14 else ("us", "micro") if seconds < 1e17 else ("ns", "nano")
        raise UnreadableInput(
            f"time {quoted(written)} looks like Unix {word}seconds. Give seconds, or name the column time_{unit}."
        )
    time_us = round(seconds * 1_000_000)
    if time_us < _FIRST_US:
        raise _not_a_time(written)
    return time_us


def _from_datetime(moment: datetime, timezone: str | None, written: object) -> int:
    if moment.utcoffset() is None:
        if timezone is None:
            raise UnreadableInput(
                f"time {quoted(written)} has no UTC offset. Add one, or pass --timezone Europe/Berlin."
            )
        moment = moment.replace(tzinfo=find_timezone(timezone), fold=0)
        before, after = moment.utcoffset() or timedelta(), moment.replace(fold=1).utcoffset() or timedelta()
        if before != after:
            fault = "happens twice" if before > after else "does not exist"
            raise UnreadableInput(
                f"time {quoted(written)} {fault} in {timezone}, because the clocks change. Add its UTC offset."
            )
    time_us = (moment - _EPOCH) // _MICROSECOND
    if not _FIRST_US <= time_us < _LAST_US:
        raise _not_a_time(written)
    return time_us


def _spelled(text: str) -> datetime:
    if _ISO_DATE.match(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    return _spelled_freely(text)


def _spelled_freely(text: str) -> datetime:
    from dateutil import parser

    def fixed_offset(name: str | None, offset_s: int | None) -> int | None:
        if name and offset_s is None:
            raise UnreadableInput(
                f"time {quoted(text)} names its zone as {name}, which means different things in different places. "
                "Write the UTC offset instead, such as +01:00."
            )
        return offset_s

    # dateutil reads GMT+1 as POSIX does, an hour behind; people and JavaScript mean an hour ahead.
    plain = re.sub(r"(?i)(?:GMT|UTC)\s*(?=[+-])|\s*\([\w ]+\)$", "", text)
    if not re.search(r"(?<![\d+:])\d{4}", plain):
        raise UnreadableInput(f"{quoted(text)} is not a time with a four-digit year. {_HOW_TO_WRITE}")
    year_first = bool(re.match(r"\d{4}", plain))
    try:
        # dateutil fills gaps from the default, so two defaults agree only on a whole date.
        first, second, day_first = (
            parser.parse(plain, default=default, dayfirst=day_leads, tzinfos=fixed_offset)
            for default, day_leads in (
                (datetime.fromisoformat("2000-01-01"), False),
                (datetime.fromisoformat("2004-03-03"), False),
                (datetime.fromisoformat("2000-01-01"), not year_first),
            )
        )
        first.utcoffset()
    except UnreadableInput:
        raise
    except (ValueError, ArithmeticError):
        raise _not_a_time(text) from None
    if first.utcoffset() is None and (bracketed := re.search(r"\(([\w ]+)\)$", text)):
        raise UnreadableInput(
            f"time {quoted(text)} ends in {quoted(bracketed[1])}, which may be its zone. "
            "Write the UTC offset instead, such as +01:00."
        )
    if first.date() != second.date():
        raise _not_a_time(text)
    if first.date() != day_first.date():
        raise UnreadableInput(
            f"time {quoted(text)} could be {first.day} {first:%B} or {day_first.day} {day_first:%B}. {_HOW_TO_WRITE}"
        )
    return first
