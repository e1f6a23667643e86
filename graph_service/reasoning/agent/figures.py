"""Units as a model or a question writes them: "m2", "square feet", "px/s"."""

import re
from typing import NamedTuple

from graph_service.language.plan import Unit
from graph_service.language.units import SPELLINGS, UNITS, converted
from graph_service.reasoning.grounding import Unusable

_NAMES: dict[str, Unit] = {**SPELLINGS, **{name: name for name in UNITS}}
_LENGTH = "|".join(word for word, unit in _NAMES.items() if UNITS[unit].dimension in ("length", "pixels"))
_POWERED = (
    rf"(?:(square |sq\.? ?|cubic |cu\.? )({_LENGTH})|({_LENGTH})(?:\^|\*\*)?([23\u00b2\u00b3]| squared| cubed))\b"
)
_SQUARED = ("sq", "2", "\u00b2")


class Power(NamedTuple):
    """A unit of area or of volume."""

    side: Unit
    exponent: int

    def __str__(self) -> str:
        return f"{self.side}{self.exponent}"


def units_in(written: str) -> list[Unit]:
    words = re.findall("[a-z]+", re.sub(r"\bsq(?!u)| in (?=\w)", " ", written.lower()))
    return [_NAMES[word] for word in words if word in _NAMES]


def power_asked(question: str) -> Power | None:
    # "In M2" is as likely to name an aisle, so a capital is not read as a unit.
    asked = re.sub(r"\b[A-Z]+\d\b", "", question).lower()
    lead = "how many" if "how many" in asked else "in"
    return _power(re.search(rf"\b{lead} {_POWERED}", asked))


def in_power(value: float, unit: str | None, wanted: Power) -> float:
    """Raises Unusable, for the model to put right."""
    given = _power(re.fullmatch(_POWERED, (unit or "").strip().lower()))
    factor = converted(1, given.side, wanted.side) if given and given.exponent == wanted.exponent else None
    if factor is None:
        raise Unusable(f"The question asks for {wanted}, and a figure in {unit or 'no unit'} cannot be given in that.")
    return value * factor**wanted.exponent


def _power(found: re.Match[str] | None) -> Power | None:
    return found and Power(
        _NAMES[found[2] or found[3]], 2 if (found[1] or found[4]).strip().startswith(_SQUARED) else 3
    )
