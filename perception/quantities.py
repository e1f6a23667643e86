"""Lengths, durations and speeds written with their units."""

import math
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from perception.errors import UnreadableInput
from perception.wording import quoted

if TYPE_CHECKING:
    from pint import UnitRegistry

# Only numbers and single words are let through, since pint evaluates whatever expression it is given.
_TERM = re.compile(r"\s*((?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[\s-]?\s*([^\W\d]+\.?|['\"])\s*")
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2},\d{3}")
_MAX_CHARACTERS = 100
_SYMBOLS = {"'": "ft", '"': "in", "hrs": "hr", "mins": "min"}
_SPEEDS = {"mph": "mile/h", "kph": "km/h", "kmh": "km/h", " per ": "/"}
_SPEED_WORDS = re.compile("|".join(_SPEEDS), re.IGNORECASE)
_BASE_UNIT_NAMES = {
    "m": {"m", "metre", "metres", "meter", "meters"},
    "s": {"s", "sec", "secs", "second", "seconds"},
}


def parse_length(text: str) -> float:
    """Metres, from "3 m", "10 ft" or "7 ft 6 in"."""
    return _parse(text, base_unit="m", kind="length", examples='"3 m" or "10 ft"')


def parse_duration(text: str) -> float:
    """Seconds, from "0.5 s", "30 days" or "1 h 30 min"."""
    return _parse(text, base_unit="s", kind="duration", examples='"2 s" or "5 min"')


def parse_speed(text: str) -> float:
    """Metres a second, from "8 km/h", "1.5 m/s" or "5 mph"."""
    spelled = _SPEED_WORDS.sub(lambda word: _SPEEDS[word[0].lower()], text) if isinstance(text, str) else ""
    distance, slash, per = spelled.partition("/")
    try:
        if slash:
            return float(f"{parse_length(distance) / parse_duration(f'1 {per}'):.15g}")
    except UnreadableInput:
        pass
    raise UnreadableInput(f'{quoted(text)} is not a speed. Write one such as "8 km/h" or "1.5 m/s".')


def _parse(text: object, *, base_unit: str, kind: str, examples: str) -> float:
    def refusal(fault: str) -> UnreadableInput:
        return UnreadableInput(f"{quoted(text)} {fault}. Write a {kind} such as {examples}.")

    if isinstance(text, int | float) or (isinstance(text, str) and re.fullmatch(r"\s*[0-9.]+\s*", text)):
        raise refusal("has no unit")
    if not isinstance(text, str) or len(text) > _MAX_CHARACTERS:
        raise refusal(f"is not a {kind}")
    if text.lstrip().startswith("-"):
        raise refusal("is negative")
    terms = _TERM.findall(text)
    if not terms or _TERM.sub("", text):
        raise refusal(f"is not a {kind}")
    total, larger_scale = 0.0, math.inf
    for number, unit in terms:
        if _THOUSANDS_OR_DECIMAL.fullmatch(number):
            raise refusal("has a comma that could mark thousands or decimals")
        scale = _scale(unit.rstrip("."), base_unit)
        if scale is None:
            raise refusal(f"is not a {kind}: {quoted(unit)} is not a unit of {kind}")
        if scale >= larger_scale:
            raise refusal(f"is not one {kind}")
        total, larger_scale = total + float(number.replace(",", ".")) * scale, scale
    if not math.isfinite(total):
        raise refusal("is too large")
    # A foot is exactly 0.3048 m, and a limit of 10 ft must not come out a hair under 3.048 m.
    return float(f"{total:.15g}")


@lru_cache(maxsize=256)
def _scale(unit: str, base_unit: str) -> float | None:
    if unit.lower() in _BASE_UNIT_NAMES[base_unit]:
        return 1.0
    from pint import PintError

    # Lower case comes first: someone who types "5 Mm" or "20 Ms" does not mean megametres or megaseconds.
    for spelling in (_SYMBOLS.get(unit.lower(), unit.lower()), unit):
        try:
            registry = _registry()
            return float(f"{registry.Quantity(1.0, registry.get_name(spelling)).m_as(base_unit):.15g}")
        except (PintError, ValueError):
            continue
    return None


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    return UnitRegistry()
