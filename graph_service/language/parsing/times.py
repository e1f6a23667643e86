"""Finds the time or period that a question names. "Now" and "today" go by the world's own clock."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from graph_service.errors import as_bad_input
from graph_service.language.answer import CannotTell
from graph_service.language.plan import Period
from perception.times import find_timezone

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = ("january|february|march|april|may|june|july|august|september|october|november|december").split("|")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PARTS_OF_DAY = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 30)}

_SPAN = r"(\d{1,6}(?:\.\d+)?)? ?(s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?)\b"
_STAMP = r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:\d\d)?"
_CLOCK = rf"(?:{_STAMP}|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?|\d\d? ?(?:[ap]m|o'clock)|noon|midnight)\b"
_MONTH = "|".join(_MONTHS)
_DAY = re.compile(
    rf"\b(?:(since|before|after|on|from|during|for) )?(?:(today|yesterday|tonight|this|last(?= night))"
    rf"|(?:(last) )?({'|'.join(_WEEKDAYS)})|(\d{{4}}-\d\d-\d\d)(?![t ]\d\d:)"
    rf"|(?:(\d\d?) ({_MONTH})|({_MONTH}) (\d\d?))(?:,? (\d{{4}}))?)(?: ({'|'.join(_PARTS_OF_DAY)}))?\b"
)
_FUTURE = re.compile(r"\b(tomorrow|next (?:week|month|year|hour|shift)|going to be)\b")


@dataclass(frozen=True)
class When:
    rest: str
    """The question without those words."""
    at: datetime | None = None
    during: Period | None = None


def zone_named(name: str | None) -> tzinfo:
    with as_bad_input():
        return find_timezone(name) if name else UTC


def read_time(text: str, now: datetime) -> When:
    """`now` carries the time zone in which clock times are meant."""
    if _FUTURE.search(text):
        raise CannotTell("it is about the future")
    try:
        return _read(text, now)
    except (ValueError, OverflowError) as error:
        raise CannotTell("it names a time that does not exist") from error


def _read(text: str, now: datetime) -> When:
    text, says_utc = re.subn(rf"({_CLOCK}) utc\b", r"\1", text)
    now = now.astimezone(UTC) if says_utc else now
    day = next((found for found in _DAY.finditer(text) if found[2] != "this" or found[11]), None)
    on = _date(day, now.date()) if day else now.date()
    text = text.replace(day[0], " ", 1) if day else text

    def clock(words: str) -> datetime:
        return _instant(words, on, now.tzinfo, _part_of(day) if day else None)

    def closing(words: str) -> datetime:
        return clock(words) + timedelta(days=words == "midnight" and bool(day) and clock(words).date() == on)

    def between(found: re.Match[str]) -> Period:
        start, end = clock(found[1]), closing(found[2])
        # "Between 2:00 and 3:00 pm" says "pm" once for both.
        shares_pm = found[2].endswith("pm") and not re.search("m|^0|-", found[1]) and start.hour + 12 <= end.hour
        return _period(start + timedelta(hours=12 * shares_pm), end)

    def back(found: re.Match[str]) -> datetime:
        return (now.astimezone(UTC) - timedelta(seconds=float(found[1] or 1) * _SECONDS[found[2][0]])).astimezone(
            now.tzinfo
        )

    monday = datetime.combine(now.date() - timedelta(days=now.weekday()), time(), now.tzinfo)
    forms: list[tuple[str, Callable[[re.Match[str]], datetime | Period]]] = [
        (rf"\b(?:between|from) ({_CLOCK}) (?:and|to|until) ({_CLOCK})", between),
        (rf"\b(?:since|after) ({_CLOCK})", lambda m: Period(start=clock(m[1]))),
        (rf"\b(?:before|until) ({_CLOCK})", lambda m: Period(end=closing(m[1]))),
        (rf"\b(?:at |as of |around )?({_CLOCK})", lambda m: clock(m[1])),
        (r"\bthis week\b", lambda _: Period(start=monday)),
        (r"(?<!the )\blast week\b", lambda _: _period(monday - timedelta(days=7), monday)),
        (rf"\b(?:(?:in|over|during|within|for) )?(?:the )?(?:last|past) {_SPAN}", lambda m: Period(start=back(m))),
        (rf"\bsince {_SPAN} ago", lambda m: Period(start=back(m))),
        (rf"\b{_SPAN} ago", back),
        (r"\b(?:so far|ever|at any (?:time|point)|earlier)\b", lambda _: _whole(day, on, now) if day else Period()),
    ]
    for pattern, meaning in forms:
        if found := re.search(pattern, text):
            rest, named = text.replace(found[0], " ", 1), meaning(found)
            if isinstance(named, datetime) and day and day[1] in ("since", "after", "before"):
                return When(rest, during=Period(end=named) if day[1] == "before" else Period(start=named))
            if isinstance(named, datetime):
                return When(rest, at=named)
            if day and not found[0].startswith("since"):
                whole = _whole(day, on, now)
                named = Period(start=named.start or whole.start, end=named.end or whole.end)
            return When(rest, during=named)
    return When(text, during=_whole(day, on, now) if day else None)


def _period(start: datetime, end: datetime) -> Period:
    if end < start:
        raise CannotTell("the period ends before it starts")
    return Period(start=start, end=end)


def _date(day: re.Match[str], today: date) -> date:
    _, relative, last, weekday, iso, day_first, month_second, month_first, day_second, year, _ = day.groups()
    if relative:
        return today - timedelta(days=relative in ("yesterday", "last"))
    if weekday:
        return today - timedelta(days=(today.weekday() - _WEEKDAYS.index(weekday)) % 7 or 7 * bool(last))
    if iso:
        return date.fromisoformat(iso)
    return date(int(year or today.year), _MONTHS.index(month_second or month_first) + 1, int(day_first or day_second))


def _part_of(day: re.Match[str]) -> str | None:
    return "night" if day[2] == "tonight" else day[11]


def _whole(day: re.Match[str], on: date, now: datetime) -> Period:
    midnight = datetime.combine(on, time(), now.tzinfo)
    hours = _PARTS_OF_DAY.get(_part_of(day) or "", (0, 24))
    start, end = (midnight + timedelta(hours=hour) for hour in hours)
    open_ended = {"since": Period(start=start), "after": Period(start=end), "before": Period(end=start)}
    return open_ended.get(day[1], Period(start=start, end=end - timedelta(microseconds=1)))


def _instant(words: str, on: date, zone: tzinfo | None, part_of_day: str | None) -> datetime:
    if re.fullmatch(_STAMP, words):
        stamp = datetime.fromisoformat(words.upper())
        return stamp if stamp.tzinfo else stamp.replace(tzinfo=zone)
    figures = {"noon": ["12"], "midnight": ["0"]}.get(words) or re.findall(r"[\d.]+", words)
    hour, minute, second = (*map(float, figures), 0.0, 0.0)[:3]
    if part_of_day == "night" and (words.endswith("am") or ((hour < 6 or hour == 12) and not words.endswith("pm"))):
        on, hour = on + timedelta(days=1), hour % 12
    elif words.endswith(("am", "pm")) or (part_of_day not in (None, "morning") and hour < 12):
        hour = hour % 12 + 12 * (not words.endswith("am"))
    return datetime.combine(on, time(int(hour), int(minute), int(second)), zone) + timedelta(seconds=second % 1)
