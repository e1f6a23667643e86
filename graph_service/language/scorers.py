"""Ways to score one answer against the expected one, each from 0 to 1."""

import json
import math
import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import Any

from graph_service.errors import BadInput, NotFound
from graph_service.language.answer import Answer, Value

NUMERICAL_TOLERANCE = 0.05
_LEAST_LIKENESS = 0.85
_TOLERANCES = [step / 20 for step in range(1, 11)]
_FIGURE = re.compile(r"(?<![\w.-])-?\d+(?:,\d{3})*(?:\.\d+)?")
_DENIALS = frozenset({"no", "not", "never", "none", "without", "nobody", "nothing"})
_DIRECTIONS = frozenset({"left", "right", "front", "behind", "above", "below", "inside", "outside", "more", "less"})


def score(line: Mapping[str, Any], answer: Answer) -> float:
    """An expected null is met by no answer, and nothing else is."""
    name, expected = scorer_of(line)
    if expected is None or answer.answer is None:
        return float(expected is None and answer.answer is None)
    return float(SCORERS[name](answer.answer, expected))


def scorer_of(line: Mapping[str, Any]) -> tuple[str, Any]:
    """Its name, and what is expected. Raises BadInput for a line that cannot be scored."""
    if "includes" in line:
        return "must_include", line["includes"]
    if "answer" not in line:
        raise BadInput('expected an "answer".')
    expected = line["answer"]
    usual = "relative" if isinstance(expected, float) else "exact"
    name = re.sub(r"[ -]", "_", str(line.get("scorer") or usual).lower()).removesuffix("_match")
    if name not in SCORERS:
        raise NotFound.among("scorer", name, SCORERS)
    if name in ("numerical", "relative") and expected is not None and _figure(expected) is None:
        raise BadInput(f'the scorer "{name}" needs an "answer" that is one figure.')
    if name.startswith("must") and expected is not None and not all(map(_words, _listed(expected) or [""])):
        raise BadInput(f'the scorer "{name}" needs an "answer" that is a phrase, or a list of them.')
    return name, expected


def _exact(given: Value, expected: Any) -> bool:
    if isinstance(given, list) or isinstance(expected, list):
        return {_text(each) for each in _listed(given)} == {_text(each) for each in _listed(expected)}
    return _text(given) == _text(expected)


def _fuzzy(given: Value, expected: Any) -> bool:
    """Nearly the same words in any order, with the same figures, names, directions and denials."""
    ours, theirs = sorted(_words(given)), sorted(_words(expected))
    differing = set(ours) ^ set(theirs)
    return (
        list(filter(_is_weighty, ours)) == list(filter(_is_weighty, theirs))
        and not any(prefix + word in differing for word in differing for prefix in ("un", "non", "non-", "in", "dis"))
        and SequenceMatcher(None, " ".join(ours), " ".join(theirs)).ratio() >= _LEAST_LIKENESS
    )


def _is_weighty(word: str) -> bool:
    """A lone letter is a name, as in "rack B"."""
    return word in _DENIALS or word in _DIRECTIONS or not word.isalpha() or (len(word) == 1 and word != "a")


def _includes(given: Value, phrase: Any) -> bool:
    """Not as part of a longer word or figure: "safe" is not in "unsafe", nor 3 in 3.5."""
    wanted, text = _text(phrase), " ".join(map(_text, _listed(given)))
    if re.fullmatch(r"[\d.]+", wanted):
        return bool(re.search(rf"(?<![\d.]){re.escape(wanted)}(?!\.?\d)", text))
    before, after = (r"\d" if end.isdigit() else r"[^\W\d]" for end in (wanted[0], wanted[-1]))
    return bool(re.search(rf"(?<!{before}){re.escape(wanted)}(?!{after})", text))


def _numerical(given: Value, expected: Any) -> bool:
    return _error(given, expected) <= NUMERICAL_TOLERANCE + 1e-12


def _relative(given: Value, expected: Any) -> float:
    """VSI-Bench's mean relative accuracy."""
    return sum(_error(given, expected) < tolerance for tolerance in _TOLERANCES) / len(_TOLERANCES)


def _json(given: Any, expected: Any) -> bool:
    return _same_json(_decoded(given), _decoded(expected))


def _same_json(given: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        is_like = isinstance(given, dict) and given.keys() == expected.keys()
        return is_like and all(_same_json(given[key], expected[key]) for key in expected)
    if isinstance(expected, list):
        return isinstance(given, list) and len(given) == len(expected) and all(map(_same_json, given, expected))
    if isinstance(expected, float):
        return _numerical(given, expected)
    return not isinstance(given, dict | list) and _text(given) == _text(expected)


def _decoded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _error(given: Value, expected: Any) -> float:
    ours, theirs = _figure(given), _figure(expected)
    if ours is None or theirs is None:
        return math.inf
    return abs(ours - theirs) / abs(theirs) if theirs else float(abs(ours) > 1e-6)


def _figure(value: Any) -> float | None:
    """Text with several figures has none, or listing guesses would score."""
    if isinstance(value, str):
        return float(found[0].replace(",", "")) if len(found := _FIGURE.findall(value)) == 1 else None
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = " ".join(str(value).casefold().split()).removesuffix(".")
    return {"true": "yes", "false": "no"}.get(text, text)


def _words(value: Any) -> list[str]:
    return re.findall(r"\w+(?:[-.]\w+)*", " ".join(map(_text, _listed(value))).replace("n't", " not"))


SCORERS: dict[str, Callable[[Value, Any], float]] = {
    "exact": _exact,
    "fuzzy": _fuzzy,
    "must_include": lambda given, expected: all(_includes(given, each) for each in _listed(expected)),
    "must_exclude": lambda given, expected: not any(_includes(given, each) for each in _listed(expected)),
    "json": _json,
    "numerical": _numerical,
    "relative": _relative,
}
