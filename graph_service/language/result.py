"""What one run of a plan gives, and how it is put in the terms that were asked for."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from graph_service.language.answer import CannotTell, Value
from graph_service.language.labels import Labels, Match
from graph_service.language.plan import Unit
from graph_service.language.thing import Thing
from graph_service.language.units import SPELLINGS, converted
from graph_service.language.wording import some
from perception.wording import figure

_LETTERED = re.compile(r"^\(?[a-z][.)] +")
_SAME = {"yes": "true", "no": "false", "behind": "back"}
_NEAR_ENOUGH = 0.1
_SAME_WITHIN = 0.01


class Result(NamedTuple):
    value: Value
    unit: Unit | None = None
    about: Thing | None = None


def in_unit(result: Result, unit: Unit | None) -> Result:
    if unit is None or not isinstance(result.value, int | float) or isinstance(result.value, bool):
        return result
    value = converted(result.value, result.unit, unit) if result.unit else None
    if value is None:
        raise CannotTell(f"that cannot be given in {unit}")
    return Result(value, unit)


def as_option(result: Result, options: Sequence[str], labels: Labels) -> Result:
    """The option that says the same. A figure takes the nearest option, if that is within a tenth of it."""
    plain, value = {option: _plain(option) for option in options}, result.value
    fits = {option: 10.0 for option in options if plain[option] == _plain(_only(value))}
    if not fits and result.about:
        matches = {option: labels.matches(plain[option]).get(result.about.label) for option in options}
        fits = {option: match for option, match in matches.items() if match and match >= Match.ENDING}
    elif not fits and isinstance(value, int | float) and not isinstance(value, bool):
        figures = {option: _figure(option, result.unit) for option in options}
        slack = _NEAR_ENOUGH * abs(value) + 0.05 if isinstance(value, float) else 0
        errors = {option: abs(stated - value) for option, stated in figures.items() if stated is not None}
        fits = {option: -error for option, error in errors.items() if error <= slack}
    if not fits:
        raise CannotTell(f"I make it {spoken(result)}, which is none of the options")
    return Result(max(fits, key=lambda option: fits[option]))


def same_value(a: Value, b: Value) -> bool:
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=_SAME_WITHIN)
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def spoken(result: Result) -> str:
    value = result.value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        digits = f"{Decimal(figure(value)):,f}".rstrip("0").removesuffix(".")
        return f"{digits} {result.unit}" if result.unit else digits
    if isinstance(value, list):
        return some(value, 20) or "none"
    if isinstance(value, dict):
        return ", ".join(f"{name} {each}" for name, each in value.items())
    return f"{value} ({result.about.label})" if result.about else str(value)


def _only(value: Value) -> str:
    return str(value[0] if isinstance(value, list) and len(value) == 1 else value)


def _plain(text: str) -> str:
    words = re.sub(r"[\s_-]+", " ", _LETTERED.sub("", text.strip().lower())).removeprefix("the ").removesuffix(".")
    return _SAME.get(words, words)


def _figure(option: str, unit: Unit | None) -> float | None:
    found = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([a-z]*)", _plain(option))
    if not found or not found[2]:
        return float(found[1]) if found else None
    return converted(float(found[1]), SPELLINGS[found[2]], unit) if unit and found[2] in SPELLINGS else None
