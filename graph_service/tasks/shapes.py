"""Fills in a JSON shape, such as {"count": <integer>}, where it is plain which key takes the answer."""

import json
import re
from contextlib import suppress
from typing import Any

from graph_service.language.answer import Answer
from graph_service.language.plan import Unit
from graph_service.language.units import SPELLINGS, converted
from graph_service.scene.vocabulary import term_of

_PAIR = re.compile(r"""\s*["']?([\w -]+?)["']?\s*(?::\s*("[^"]*"|<[^>]*>|\[[^\[\]{}]*\]|[^,{}\[\]]*?))?\s*(?:,|$)""")
_LISTED_KEYS = re.compile(
    r"(?:an? )?json(?: object)?,? with (?:(?:the|a|one|a single) )?(?:key|field)s?:? (.+?)\.?", re.I
)
_ANY_ANSWER = {"answer", "result", "value", "response", "output", "final"}
_JOINING = {"is", "are", "has", "of", "the", "in", "to"}
_OF_A_COUNT = {"count", "number", "num", "total", "n"}
_OF_A_LENGTH = {"distance", "gap"}
_OF_THINGS = {"id", "ids", "entity", "item", "object", "thing"}
_TYPES: list[tuple[str, tuple[type, ...]]] = [
    (r"^\[|\b(list|array)\b", (list,)),
    (r"\b(bool|boolean|true|false)\b", (bool,)),
    (r"\b(int|integer)\b", (int,)),
    (r"\b(number|float|double|decimal)\b|^-?[\d.]+$", (int, float)),
]


def shape_in(wanted: str) -> dict[str, str] | None:
    """Each key with what stands for its value. None where there is no shape, or a nested one."""
    if listed := _LISTED_KEYS.fullmatch(wanted):
        keys = [key.strip("\"'` ") for key in re.split(r",? and |,", listed[1])]
        return dict.fromkeys(keys, "") if all(re.fullmatch(r"\w+", key) for key in keys) else None
    inner = wanted[wanted.find("{") + 1 : wanted.rfind("}")] if "{" in wanted else ""
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {key: str(part["type"]) for key, part in json.loads(f"{{{inner}}}")["properties"].items()}
    shape, place = {}, 0
    while place < len(inner.rstrip()) < 1000:
        if not (pair := _PAIR.match(inner, place)):
            return None
        shape[pair[1]], place = pair[2] or "", pair.end()
    return shape or None


def filled(shape: dict[str, str], question: str, answer: Answer, unit: Unit | None) -> dict[str, Any] | None:
    """None where a key asks for something that the answer may not be."""
    reason = answer.evidence.reason or "; ".join(answer.evidence.measurements[:5]) or answer.evidence.plan
    about = {"confidence": answer.confidence, "question": question, "unit": None, "units": None}
    about |= dict.fromkeys(("reason", "reasoning", "explanation", "evidence"), reason or answer.text)
    own = [key for key in shape if key.lower() not in about]
    if answer.answer is None:
        return {key: about.get(key.lower()) for key in shape}
    if len(own) != 1:
        return None
    [key] = own
    words = _words_of(key)
    hints = " ".join(shape[each] for each in shape if each == key or each.lower() in ("unit", "units")).lower()
    named = {SPELLINGS[word] for word in (*words[-1:], *re.findall(r"[a-z]+", hints)) if word in SPELLINGS}
    value: Any = answer.answer
    if len(named) > 1 or not _means_the_answer(words, question, answer):
        return None
    if named:
        [wanted] = named
        value, unit = converted(value, unit, wanted) if unit and isinstance(value, int | float) else None, wanted
    # Two conversions must not turn 9 m into 8.99999999999.
    value = _typed(float(f"{value:.10g}") if named and value is not None else value, shape[key].lower())
    about |= dict.fromkeys(("unit", "units"), unit)
    return None if value is None else {each: value if each == key else about[each.lower()] for each in shape}


def may_be_reversed(shape: dict[str, str], question: str, answer: Answer) -> bool:
    """Whether a yes or no has no key that plainly stands for it."""
    return isinstance(answer.answer, bool) and not any(
        _means_the_answer(_words_of(key), question, answer) for key in shape
    )


def _words_of(key: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower())


def _means_the_answer(words: list[str], question: str, answer: Answer) -> bool:
    """{"safe": ...} must not be filled with the answer to "Is the exit blocked?"."""
    own = {term_of(word) for word in words if word not in {*_ANY_ANSWER, *_JOINING, *SPELLINGS}}
    asked = {term_of(word) for word in re.findall(r"[a-z]+", question.lower())}
    if isinstance(answer.answer, bool):
        return not own or (
            own <= asked and not re.search(r"\b(no|not|none|never|free|without)\b|n't", question.lower())
        )
    if isinstance(answer.answer, int | float):
        is_a_distance = (answer.evidence.plan or "").startswith("distance")
        return own <= asked | (_OF_A_LENGTH if is_a_distance else set() if answer.unit else _OF_A_COUNT)
    return own <= asked | _OF_THINGS


def _typed(value: Any, hint: str) -> Any:
    if isinstance(value, bool) and re.search(r"\byes\b", hint):
        return "yes" if value else "no"
    wanted = next((types for pattern, types in _TYPES if re.search(pattern, hint)), None)
    if wanted == (int,) and type(value) is float:
        return round(value)
    if wanted is None and re.search(r"\bstr(ing)?\b", hint) and not isinstance(value, list | dict):
        return value if isinstance(value, str) else json.dumps(value)
    return value if wanted is None or type(value) in wanted else None
