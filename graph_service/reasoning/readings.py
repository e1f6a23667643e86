"""A model's reply, checked and computed."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import ValidationError

from graph_service.language import plan as p
from graph_service.language.answer import Answer, Context, Evidence, no_answer
from graph_service.language.computing import run_parsed
from graph_service.language.parsing.parser import Parsed
from graph_service.language.surroundings import Surroundings
from graph_service.language.units import SPELLINGS, UNITS, converted, unit_of
from graph_service.reasoning import grounding, omissions
from graph_service.reasoning.grounding import Unusable
from graph_service.reasoning.model import Reply
from graph_service.reasoning.statements import statements_in
from graph_service.reasoning.tiers import ModelTier

ASSUMED_CONFIDENCE = 0.8
TEXT_CONFIDENCE = 0.7
_LONGEST_TEXT = 2000
_SHORT_TEXT_WORDS = 8
_AMOUNT = re.compile(r" *(-?\d{1,12}(?:\.\d+)?) *([a-zA-Z/]*) *")


class Needs(Unusable):
    def __init__(self, what: Literal["facts", "code"]) -> None:
        super().__init__(f"There {'are no more facts' if what == 'facts' else 'is no way to run code'}.")
        self.what = what


class Unmeasured(Unusable):
    """It answered by itself what has to be computed."""

    def __init__(self, message: str, deviations: tuple[float, ...] = ()) -> None:
        super().__init__(message)
        self.deviations = deviations


@dataclass(frozen=True)
class Reading:
    """One model's understanding of the question. The answer's confidence is what it would be if that is right."""

    tier: ModelTier
    model: str
    answer: Answer
    plan: p.Plan | None = None
    sureness: float | None = None
    """The probability of the reply's least likely token, where the provider tells."""
    assumes: bool = False
    deviations: tuple[float, ...] = ()
    """Of the distances and positions in its text from the measured ones."""

    @property
    def is_prose(self) -> bool:
        return is_prose(self.answer)


def is_prose(answer: Answer) -> bool:
    """Two pieces of prose never agree word for word."""
    return answer.answer is not None and not answer.evidence.plan and len(answer.text.split()) > _SHORT_TEXT_WORDS


@dataclass(frozen=True)
class Reader:
    surroundings: Surroundings
    question: str
    context: Context
    documents: Mapping[str, str]
    is_a_description: bool

    def read(self, tier: ModelTier, model: str, reply: Reply, facts: str, *, saw_images: bool) -> Reading:
        """Raises Unusable, with what to tell the model."""
        stated = _object_in(reply)
        sureness = math.exp(min(0.0, *(chance for _, chance in reply.likelihoods))) if reply.likelihoods else None
        if "plan" in stated or "question" in stated:
            return self.computed(tier, model, _plan_of(stated.get("plan", stated)), sureness)
        if stated.get("need") in ("facts", "code"):
            raise Needs(stated["need"])
        if "cannot" in stated:
            reason = f"a model found no answer either, and says {json.dumps(str(stated['cannot'])[:300])}"
            return Reading(tier, model, no_answer(reason), None, sureness, assumes=True)
        if isinstance(text := stated.get("text"), str) and text.strip() and not self.is_a_description:
            answer, deviations = self._as_text(text.strip(), facts, saw_images)
            return Reading(tier, model, answer, None, sureness, assumes=True, deviations=deviations)
        if "answer" in stated:
            raise Unmeasured('The reply has no "plan".')
        raise Unusable('The reply has no "plan".')

    def computed(self, tier: ModelTier, model: str, plan: p.Plan, sureness: float | None) -> Reading:
        if self.is_a_description and not isinstance(plan.question, p.Find):
            raise Unusable('The words describe one thing, so the op is "find".')
        assumptions = grounding.assumptions_in(plan, self.question, self.surroundings, self.documents)
        if not self.is_a_description:
            doubt = omissions.doubt_of_time(plan, self.question, self.surroundings, self.context.timezone)
            assumptions += [doubt] if doubt else []
        answer = run_parsed(self.surroundings, Parsed(self._in_unit_asked(plan)), self.context)
        if answer.answer is None and answer.evidence.words_at_fault:
            raise Unusable(f"The plan failed, because {answer.evidence.reason}.")
        if answer.answer is not None and not self.is_a_description:
            grounding.require_fitting_answer(self.question, answer.answer, has_options=bool(self.context.options))
        if assumptions:
            evidence = replace(answer.evidence, notes=[*answer.evidence.notes, *assumptions])
            answer = replace(answer, confidence=min(answer.confidence, ASSUMED_CONFIDENCE), evidence=evidence)
        return Reading(tier, model, answer, plan, sureness, assumes=bool(assumptions))

    def _in_unit_asked(self, plan: p.Plan) -> p.Plan:
        unit = omissions.unit_asked(self.question)
        has_a_unit = isinstance(plan.question, p.Distance | p.Measure | p.Travel | p.Dwell) or (
            isinstance(plan.question, p.Combine) and plan.question.how in ("sum", "difference")
        )
        return plan.model_copy(update={"unit": unit}) if unit and has_a_unit else plan

    def _as_text(self, text: str, facts: str, saw_images: bool) -> tuple[Answer, tuple[float, ...]]:
        if len(text) > _LONGEST_TEXT or (self.context.options and text not in self.context.options):
            raise Unusable("The text must be one of the options." if self.context.options else "The text is too long.")
        sources = "\n".join([facts, *self.documents.values()])
        # A document may state distances of its own.
        statements = [] if self.documents else statements_in(text, self.question, self.surroundings)
        deviations = tuple(each.deviation for each in statements)
        try:
            grounding.require_grounded_text(text, self.question, sources, has_other_sources=bool(self.documents))
        except Unusable as fault:
            raise Unmeasured(str(fault), deviations) from fault
        if wrong := [each.about for each in statements if each.is_wrong]:
            raise Unmeasured(f"That is not {wrong[0]}. Have a plan compute it.", deviations)
        source = "the facts" + " and documents" * bool(self.documents) + " and the image" * saw_images
        note = f"A model wrote this from {source}. Any figure in it stands there; nothing else was checked."
        return Answer(text, TEXT_CONFIDENCE, text, Evidence(notes=[note])), deviations


def _object_in(reply: Reply) -> dict[str, Any]:
    text = reply.text.rpartition("</think>")[2]
    try:
        stated: dict[str, Any] = json.JSONDecoder(object_hook=_with_si_amounts).raw_decode(text, text.index("{"))[0]
        json.dumps(stated, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise Unusable("The reply was cut short." if reply.cut_short else "The reply is not a JSON object.") from error
    return stated


def _with_si_amounts(stated: dict[str, Any]) -> dict[str, Any]:
    """A model copies "10 ft" from the question, and the conversion is ours."""
    if stated.get("op") == "within" and "length" in stated:
        stated["unit"] = "px" if re.search("px|pixel", str(stated["length"])) else "m"
        stated["metres"] = _in_unit(stated.pop("length"), stated["unit"])
    elif stated.get("op") == "has" and (unit := unit_of(str(stated.get("quantity")))) and "value" in stated:
        stated["value"] = _in_unit(stated["value"], unit)
    return stated


def _in_unit(amount: object, unit: p.Unit) -> object:
    if not isinstance(amount, str):
        return amount
    found, units = _AMOUNT.fullmatch(amount), SPELLINGS | {name: name for name in UNITS}
    stated = found and units.get(found[2].lower() or unit)
    if not found or not stated or (value := converted(float(found[1]), stated, unit)) is None:
        raise Unusable(f'"{amount}" is not an amount such as "2 {unit}".')
    return value


def _plan_of(stated: object) -> p.Plan:
    try:
        return p.Plan.model_validate({"question": stated} if isinstance(stated, dict) and "op" in stated else stated)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}"[:300] for each in error.errors()[:3])
        raise Unusable(f"The plan is not valid. {'; '.join(faults)}") from error
