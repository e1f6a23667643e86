"""Turns what a cell returned into an answer, with no more confidence than its grounds allow."""

import math
import re
from dataclasses import replace
from typing import Any, cast

from graph_service.language.answer import Answer, CannotTell, Context, Evidence, Value, no_answer
from graph_service.language.catalogue import catalogue_of
from graph_service.language.result import Result, as_option, in_unit, spoken
from graph_service.language.units import SPELLINGS, UNITS
from graph_service.reasoning.agent import doubts, figures
from graph_service.reasoning.agent.derivation import Origin
from graph_service.reasoning.agent.kernel import Returned
from graph_service.reasoning.grounding import Unusable, require_fitting_answer
from graph_service.scene.scene import Scene
from graph_service.scene.world_record import read_world

NOT_MEASURED = "Nothing was measured, so this is the model's guess."
TYPED = "The figure was typed by the model, not computed from a measurement."
NO_METRES = "No tool gave metres, so the scale is the model's guess."
BY_EYE = "The model chose this after looking at its measurements. No code decided it."

_LONGEST_TEXT, _MOST_ITEMS, _MOST_ENTITIES = 2000, 1000, 100
_UNIT_ASKED = re.compile(r"\bin ([a-z/]+)\b(?! (?:per|an?|squared|\d+)\b)")
_COUNTED = re.compile(r"\bhow many ([a-z/]+)\b(?! (?:per|an?)\b)")


def answer_of(
    returned: Returned, origin: Origin, grounds: doubts.Grounds, scene: Scene, question: str, context: Context
) -> Answer:
    """Raises Unusable, for the model to put right."""
    if returned.value is None:
        return no_answer(
            " ".join(str(returned.reason or "the agent found no way to measure it").split())[:500].rstrip(".")
        )
    value, unit = _checked(returned.value), returned.unit
    if not isinstance(unit, str | None) or len(unit or "") > 30:
        raise Unusable('A unit is short text, such as "m".')
    known = next((name for name in UNITS if name == unit), None) or SPELLINGS.get((unit or "").lower())
    dimensions = {UNITS[each].dimension for each in figures.units_in(unit or "")}
    is_metric = bool(dimensions & {"length", "speed"})
    is_a_page = _exists(scene) and scene.record().unit == "px"
    if is_a_page and is_metric:
        raise Unusable('This world is a web page, so its lengths are CSS pixels. Give them in "px".')
    if "pixels" in dimensions and not (is_a_page or grounds.has_pixels):
        raise Unusable('No picture was measured, and the world is in metres. Give lengths in "m".')
    if (powered := figures.power_asked(question)) and _is_figure(value):
        value, unit = figures.in_power(cast("float", value), unit, powered), str(powered)
    ceilings = _ceilings(returned.value, origin, grounds, is_metric=is_metric)
    result = _as_asked(Result(value, known), unit, scene, question, context)
    named = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
    ids = list(dict.fromkeys([*named, *grounds.entities]))[:_MOST_ENTITIES]
    entities = list(scene.by_id(ids)) if ids and grounds.has_metres and _exists(scene) else []
    stated = returned.confidence
    own = [stated] if isinstance(stated, int | float) and 0 <= stated <= 1 else []
    answer = Answer(
        result.value,
        float(min([doubts.AT_BEST, *ceilings.values(), *own])),
        spoken(result),
        Evidence(entities=entities, notes=list(ceilings)),
        result.unit,
    )
    if unit and not known and _is_figure(result.value):
        return replace(answer, text=f"{answer.text} {unit}", unit=unit)
    return answer


def _ceilings(value: Value, origin: Origin, grounds: doubts.Grounds, *, is_metric: bool) -> dict[str, float]:
    if not grounds.has_measured:
        return {NOT_MEASURED: doubts.GUESSED}
    ceilings = dict(grounds.doubts)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    has_figure = any(
        _is_figure(part) or (isinstance(part, str) and re.match(r"\D*(?<![\w-])\d+\.\d|\d+ \w", part)) for part in parts
    )
    if has_figure and (origin == "typed" or (origin == "chosen" and not isinstance(value, str))):
        ceilings[TYPED] = doubts.GUESSED
    elif origin == "typed":
        ceilings[BY_EYE] = doubts.JUDGED_BY_EYE
    if is_metric and not grounds.has_metres:
        ceilings[NO_METRES] = doubts.GUESSED
    return ceilings


def _as_asked(result: Result, stated_unit: str | None, scene: Scene, question: str, context: Context) -> Result:
    require_fitting_answer(question, result.value, has_options=bool(context.options))
    # "How many pallets are in yard 2?" asks for a count, and not for yards.
    words = _COUNTED.findall(question.lower()) or _UNIT_ASKED.findall(question.lower())
    words = [] if figures.power_asked(question) else words
    asked = [unit for word in words for unit in UNITS if unit == SPELLINGS.get(word) or (unit == word and "/" in word)]
    try:
        if asked and _is_figure(result.value):
            if not stated_unit:
                raise Unusable('Give the unit of that figure, as in ReturnAnswer(gap, "m").')
            result = in_unit(result, asked[-1])
        if context.options and result.value not in context.options:
            if not _exists(scene):
                raise Unusable("Return one of the options, exactly as it is written.")
            catalogue = catalogue_of(scene)
            thing = catalogue.by_id.get(result.value) if isinstance(result.value, str) else None
            return as_option(result._replace(about=thing), context.options, catalogue.labels)
    except CannotTell as why:
        raise Unusable(f"{str(why).removeprefix('I make it ')}.") from None
    return result


def _checked(value: Any) -> Value:
    is_fit = (
        _is_plain(value)
        or (isinstance(value, list) and len(value) <= _MOST_ITEMS and all(map(_is_plain, value)))
        or (isinstance(value, dict) and len(value) <= _MOST_ITEMS and all(map(_is_plain, [*value, *value.values()])))
    )
    if not is_fit:
        raise Unusable("An answer is a finite number (not NaN), a bool, short text, or a flat list or dict of those.")
    checked: Value = (
        [each if isinstance(each, str) else f"{each:.6g}" for each in value] if isinstance(value, list) else value
    )
    return checked


def _is_plain(value: object) -> bool:
    if isinstance(value, str):
        return 0 < len(value.strip()) <= len(value) <= _LONGEST_TEXT
    return isinstance(value, int | float) and abs(value) < 2**63 and math.isfinite(value)


def _is_figure(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _exists(scene: Scene) -> bool:
    return read_world(scene.queries, scene.world) is not None
