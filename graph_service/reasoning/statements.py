"""Finds the distances and positions that a model's free text states, and measures them."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from graph_service.errors import BadInput
from graph_service.language.parsing.lexicon import ID_MARK
from graph_service.language.parsing.sentence import set_ids_aside
from graph_service.language.surroundings import Surroundings
from graph_service.language.units import SPELLINGS, converted

_FIGURE = r"-?\d{1,12}(?:\.\d{1,12})?"
_A, _B = (rf"(?:the +)?{ID_MARK}(?P<{name}>\d+)" for name in "ab")
_IS = r" +(?:is|lies|stands|sits) +(?:(?:only|just|now|exactly) +)?"
_ROUGHLY = r"(?P<roughly>(?:about|roughly|around|approximately|nearly|almost) +)?"
_LENGTH = rf"{_ROUGHLY}(?P<figure>{_FIGURE}) ?(?P<unit>[a-z]+)\b"
# Only plain assertions: "must be 3 m from" and "is within 3 m of" state no distance.
_DISTANCES = [
    re.compile(rf"{_A}{_IS}{_LENGTH} +(?:away +)?from +{_B}"),
    re.compile(rf"(?:between|from) +{_A} +(?:and|to) +{_B}{_IS}{_LENGTH}"),
    re.compile(rf"{_A} +and +{_B} +are +{_LENGTH} +apart"),
]
_BARE_LENGTH = re.compile(rf"(?:(?:it is|it's|they are) +)?{_LENGTH}(?: +(?:away|apart))?\.?")
_POSITION = re.compile(rf"{_A}{_IS}at +{_ROUGHLY}[(\[]?(?:x ?= ?)?(?P<x>{_FIGURE}), *(?:y ?= ?)?(?P<y>{_FIGURE})(?!\d)")
_LEEWAY_IF_ROUGH = 0.15


class Statement(NamedTuple):
    about: str
    deviation: float
    """In the world's unit."""
    is_wrong: bool
    """By more than its rounding."""


def statements_in(text: str, question: str, surroundings: Surroundings) -> list[Statement]:
    marked, ids = set_ids_aside(text, surroundings)
    marked = marked.lower()
    pairs = [(each, ids[int(each["a"])], ids[int(each["b"])]) for form in _DISTANCES for each in form.finditer(marked)]
    if (bare := _BARE_LENGTH.fullmatch(marked)) and question.lower().startswith("how far"):
        asked = set_ids_aside(question, surroundings)[1]
        pairs += [(bare, asked[0], asked[1])] if len(asked) == 2 else []
    distances = [statement for pair in pairs for statement in _distance(*pair, surroundings)]
    places = (_position(each, ids[int(each["a"])], surroundings) for each in _POSITION.finditer(marked))
    return distances + [statement for place in places for statement in place]


def _distance(stated: re.Match[str], a: str, b: str, surroundings: Surroundings) -> Iterator[Statement]:
    unit = SPELLINGS.get(stated["unit"])
    scale = unit and converted(1, unit, "px" if surroundings.catalogue.is_a_page else "m")
    if not scale:
        return
    try:
        measured = surroundings.scene.distance(a, b)
    except BadInput:  # one of them has gone
        return
    deviation = abs(float(stated["figure"]) * scale - measured)
    leeway = _rounding(stated["figure"]) * scale + _LEEWAY_IF_ROUGH * measured * bool(stated["roughly"])
    yield Statement(f"the distance from {a} to {b}", deviation, deviation > leeway)


def _position(stated: re.Match[str], id_: str, surroundings: Surroundings) -> Iterator[Statement]:
    for entity in surroundings.scene.by_id([id_]).values():
        deviation = math.dist((float(stated["x"]), float(stated["y"])), entity.position[:2])
        leeway = math.hypot(_rounding(stated["x"]), _rounding(stated["y"])) * (2 if stated["roughly"] else 1)
        yield Statement(f"the position of {id_}", deviation, deviation > leeway)


def _rounding(figure: str) -> float:
    """Half its last digit, and as much again as the facts themselves were rounded."""
    return 0.5 * 10.0 ** -len(figure.partition(".")[2]) + 0.005
