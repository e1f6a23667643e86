"""Reads the small parts of a rule: keys, figures, attribute values and selectors."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from graph_service.errors import BadInput, NotFound, as_bad_input
from graph_service.safety.clauses import Selector, Test
from graph_service.scene.unit import LengthUnit, length_in
from graph_service.scene.vocabulary import term_of
from perception.cells import attribute as read_attribute
from perception.observation import MAX_SIZE_M
from perception.quantities import parse_duration, parse_length, parse_speed

_SELECTOR_KEYS = ("label", "except", "where", "in", "not_in", "faster_than", "slower_than")
_FIRST_UNIT = re.compile(r"[\d.,\s]+(?:[eE][+-]?\d+)?[\s-]*([^\d\s]+)")


class Figure(NamedTuple):
    si: float
    written: str
    unit: str
    unit_size: float

    def stored(self) -> dict[str, Any]:
        return {"limit": self.si, "unit": self.unit, "unit_size": self.unit_size}


@dataclass(frozen=True)
class Names:
    """What a world knows. A rule that names anything else is refused, since it could never be broken."""

    labels: Collection[str]
    zones: Mapping[str, int]
    """For each name or type, how many zones have it."""
    unit: LengthUnit = "m"

    def label(self, word: object) -> str:
        if not isinstance(word, str):
            raise BadInput(f"{word!r} is not a label.")
        if term_of(word) not in self.labels:
            raise NotFound(f"{NotFound.among('label', word, self.labels)} `groundgraph labels` teaches new ones.")
        return term_of(word)

    def zone(self, word: object) -> str:
        if not isinstance(word, str) or zone_term(word) not in self.zones:
            raise UnknownZone(f"{NotFound.among('zone', str(word), self.zones)} `groundgraph zones add` adds zones.")
        return zone_term(word)


class UnknownZone(NotFound):
    """Told apart so that a rule pack can pass over the rules for zones that a site does not have."""


def zone_term(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").replace("-", " ").split())


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        with as_bad_input():
            yield
    except BadInput as error:
        raise type(error)(f"{place}: {error}") from None
    except RecursionError:
        raise BadInput(f"{place}: it is nested too deeply. Flatten it.") from None


def key_of(stated: object) -> str:
    return zone_term(str(stated)).replace(" ", "_")


def keys_of(stated: object, *, required: Sequence[str] = (), optional: Sequence[str] = ()) -> dict[str, Any]:
    if not isinstance(stated, Mapping):
        raise BadInput(f"expected a mapping with {', '.join(required or optional)}, not {str(stated)[:60]!r}.")
    entries = {key_of(key): value for key, value in stated.items()}
    for key in entries:
        if key not in (*required, *optional):
            raise BadInput(str(NotFound.among("key", key, (*required, *optional))))
    if missing := [key for key in required if entries.get(key) is None]:
        raise BadInput(f"it lacks `{missing[0]}`.")
    return entries


def choice(stated: object, choices: Sequence[str]) -> str:
    if (word := zone_term(str(stated))) not in choices:
        raise BadInput(f'"{stated}" is none of: {", ".join(choices)}.')
    return word


def flag(stated: object) -> bool:
    if not isinstance(stated, bool):
        raise BadInput(f'"{stated}" is not true or false.')
    return stated


def length(stated: Any, world_unit: LengthUnit = "m") -> Figure:
    metres = length_in(world_unit, stated)
    if world_unit == "px":
        return Figure(min(metres, MAX_SIZE_M), stated.strip(), "px", 1.0)
    if metres > MAX_SIZE_M:
        raise BadInput(f'"{stated}" is more than {MAX_SIZE_M / 1000:.0f} km.')
    match = _FIRST_UNIT.match(stated)
    unit = match[1] if match else "m"
    return Figure(metres, stated.strip(), unit, parse_length(f"1 {unit}"))


def speed(stated: Any) -> Figure:
    metres_a_second, unit = parse_speed(stated), stated.strip().lstrip("0123456789., ")
    return Figure(metres_a_second, stated.strip(), unit, parse_speed(f"1 {unit}"))


def seconds(stated: Any) -> float:
    if (duration := parse_duration(stated)) > 366 * 86_400:
        raise BadInput(f'"{stated}" is more than a year.')
    return duration


def sentences(claim: str, breach: str, unmeasured: str | None = None, **words: str) -> dict[str, list[str]]:
    """Split into blanks and text before the rule's own words go in, so that those cannot pose as blanks."""

    def parts(template: str) -> list[str]:
        return [
            _as_text(words[part[1:-1]]) if part[1:-1] in words else part
            for part in re.split(r"(\{\w+\})", template)
            if part
        ]

    return {"claim": parts(claim), "breach": parts(breach), "breach_unmeasured": parts(unmeasured or breach)}


def attribute_tests(stated: object) -> list[Test]:
    if not isinstance(stated, Mapping) or not stated:
        raise BadInput("expected attributes with their values, such as {hard_hat: true}.")
    return [attribute_test(str(name), wanted) for name, wanted in stated.items()]


def attribute_test(name: str, wanted: object) -> Test:
    properties: dict[str, Any] = {"key": attribute_name(name), "texts": [], "numbers": [], "worse": 0}
    if isinstance(wanted, Mapping):
        bounds = keys_of(wanted, optional=("at_least", "at_most"))
        if not bounds or not all(type(bound) in (int, float) and abs(bound) < 1e300 for bound in bounds.values()):
            raise BadInput(f"the bounds of {name} must be plain numbers, in the attribute's own unit.")
        properties |= {"low": float(bounds.get("at_least", -math.inf)), "high": float(bounds.get("at_most", math.inf))}
        words = " and ".join(f"{key.replace('_', ' ')} {bound}" for key, bound in bounds.items())
    else:
        values = wanted if isinstance(wanted, list) else [wanted]
        if not values or not all(isinstance(value, bool | int | float | str) for value in values):
            raise BadInput(f"{name} must be a value, a list of values, or bounds such as {{at_most: 5}}.")
        read = [read_attribute(value) for value in values]
        properties["texts"] = [value.lower() for value in read if isinstance(value, str)]
        properties["numbers"] = [float(value) for value in read if isinstance(value, int | float)]
        words = " or ".join(str(value).lower() if isinstance(value, bool) else str(value) for value in values)
    said = sentences(
        "{subject} has {name} {wanted}",
        "{subject} has {name} {detail}, and it must be {wanted}",
        name=name,
        wanted=words,
    )
    return Test("have", properties | said)


def attribute_name(stated: object) -> str:
    if not isinstance(stated, str) or not stated.strip() or "\0" in stated:
        raise BadInput(f"{stated!r} is not an attribute's name.")
    return stated.strip().lower()


def zone_test(kind: str, stated: object, names: Names) -> Test:
    side, wrong_side = ("in", "outside") if kind == "inside" else ("outside", "in")
    said = sentences(
        f"{{subject}} is {side} {{zone}}",
        f"{{subject}} is {wrong_side} {{zone}}, and must stay {kind} it",
        zone=str(stated),
    )
    return Test(kind, {"zone": names.zone(stated), "worse": 0} | said)


def speed_test(stated: object) -> Test:
    limit = speed(stated)
    said = sentences(
        "{subject} keeps under {limit}",
        "{subject} is going at {measured}, and must keep under {limit}",
        limit=limit.written,
    )
    return Test("speed", limit.stored() | {"worse": 1} | said)


def selector(stated: object, names: Names) -> Selector:
    entries = keys_of(stated, optional=_SELECTOR_KEYS) if isinstance(stated, Mapping) else {"label": stated}
    labels, exceptions = _listed(entries.get("label", "anything")), _listed(entries.get("except", []))
    if not labels:
        raise BadInput("the list of labels is empty.")
    conditions = attribute_tests(entries["where"]) if "where" in entries else []
    for key, negated in (("in", False), ("not_in", True)):
        if key in entries:
            conditions.append(replace(zone_test("inside", entries[key], names), negated=negated))
    for key, negated in (("slower_than", False), ("faster_than", True)):
        if key in entries and names.unit == "px":
            raise BadInput(f"`{key}` means nothing on a web page.")
        if key in entries:
            conditions.append(replace(speed_test(entries[key]), negated=negated))
    terms = None if "anything" in labels else tuple(map(names.label, labels))
    required = " and ".join(test.properties["key"] for test in conditions if test.kind == "have")
    words = " or ".join(map(str, labels)) + (f" of the required {required}" if required else "")
    return Selector(words, terms, tuple(map(names.label, exceptions)), tuple(conditions))


def _listed(stated: object) -> list[object]:
    return stated if isinstance(stated, list) else [stated]


def _as_text(words: str) -> str:
    return words.replace("{", "(").replace("}", ")")
