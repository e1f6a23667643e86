"""The computed tier: parse, run the plan under each reading, and take the spread of the answers as the confidence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from graph_service.errors import BadInput
from graph_service.language import plan as p
from graph_service.language.answer import (
    CONFIDENT,
    Answer,
    Candidate,
    CannotTell,
    Context,
    Evidence,
    NotUnderstood,
    check_text,
    no_answer,
)
from graph_service.language.catalogue import catalogue_of
from graph_service.language.parsing.lexicon import KNOWN_WORDS
from graph_service.language.parsing.parser import Parsed, parse
from graph_service.language.result import Result, as_option, in_unit, same_value, spoken
from graph_service.language.running import records
from graph_service.language.running.clarification import best_question, narrowed
from graph_service.language.running.execution import execute
from graph_service.language.running.inquiry import Ambiguous, Inquiry
from graph_service.language.surroundings import Surroundings
from graph_service.language.wording import plan_text, select_text, some
from graph_service.scene.clock import optional_datetime, to_us
from graph_service.scene.scene import Scene

PARTLY_LOADED = "The world is only partly loaded: a load is running or was cut short."
_MOST_READINGS = 64
_MOST_ENTITIES = 100
_ONE_UNKNOWN_WORD = 0.35
_A_RESPELT_WORD = 0.78


@dataclass(frozen=True)
class _Outcome:
    share: float
    result: Result | CannotTell
    inquiry: Inquiry
    ambiguity: Ambiguous | None = None


def compute(scene: Scene, question: str, context: Context, *, describing: bool = False) -> Answer:
    """With `describing`, the words are a description of one thing, whatever else they may look like."""
    check_text(question, "A question")
    surroundings = Surroundings(scene, catalogue_of(scene))
    try:
        parsed = parse(question, surroundings, context, describing=describing)
    except CannotTell as why:
        notes = [PARTLY_LOADED] * bool(surroundings.catalogue.record.unfinished_loads)
        return no_answer(str(why), Evidence(notes=notes, words_at_fault=isinstance(why, NotUnderstood)))
    return run_parsed(surroundings, parsed, context)


def run_plan(scene: Scene, plan: p.Plan, context: Context) -> Answer:
    return run_parsed(Surroundings(scene, catalogue_of(scene)), Parsed(plan), context)


def run_parsed(surroundings: Surroundings, parsed: Parsed, context: Context) -> Answer:
    plan, is_partial = parsed.plan, bool(surroundings.catalogue.record.unfinished_loads)
    is_loose = isinstance(plan.question, p.Find) and not plan.question.literal
    evidence = Evidence(
        plan_text(plan),
        not_understood=parsed.ignored,
        words_at_fault=parsed.is_doubtful,
        is_a_description=parsed.is_a_description,
        as_of=optional_datetime(surroundings.scene.at_us or surroundings.catalogue.record.clock_us),
        notes=[PARTLY_LOADED] * is_partial,
    )
    is_closed = isinstance(plan.question, p.Holds | p.Exists | p.Breaches | p.Combine) or plan.question.op == "list"
    # One stray word may be harmless. One that the grammar knows, such as "or", changes what is asked.
    is_stray = (
        len(parsed.ignored) == 1
        and parsed.ignored[0].isalpha()
        and parsed.ignored[0] not in KNOWN_WORDS
        and not is_closed
    )
    if parsed.ignored and not (is_stray or is_loose):
        return no_answer(f"I do not understand {_quoted(parsed.ignored)}", evidence)
    try:
        outcomes = _outcomes(_at_its_time(surroundings, plan), parsed, context, {}, {}, 1.0, _MOST_READINGS)
    except CannotTell as why:
        return no_answer(str(why), evidence)

    agreement, best = max(
        ((sum(other.share for other in outcomes if _agree(each, other)), each) for each in outcomes),
        key=lambda pair: round(pair[0], 9),
    )
    inquiry = best.inquiry
    if best.ambiguity:
        _note_ambiguity(inquiry, best.ambiguity, agreement, outcomes)
    for what, ids in inquiry.undecided.items():
        inquiry.note(f'"{what}" is not known for {some(ids)}, which are left out.', 0.6)
    for word, read_as in parsed.respelt.items():
        inquiry.note(f'"{word}" is read as "{read_as}".', _A_RESPELT_WORD)
    if parsed.ignored and is_loose and not parsed.is_a_description:
        inquiry.note("It opens with a word that is not understood, so it may not be a description.", 0.75)
    if parsed.ignored:
        inquiry.note(
            f"Not understood, and left out: {_quoted(parsed.ignored)}.", 0.97 if is_loose else _ONE_UNKNOWN_WORD
        )
    if is_partial:
        inquiry.note(PARTLY_LOADED, 0.4)
    evidence = replace(
        evidence,
        entities=list(dict.fromkeys(inquiry.entities))[:_MOST_ENTITIES],
        measurements=list(dict.fromkeys(inquiry.measurements)),
        notes=list(inquiry.notes),
        candidates=inquiry.candidates,
        clarification=inquiry.clarification,
    )
    if isinstance(best.result, CannotTell):
        is_misread = evidence.words_at_fault or isinstance(best.result, NotUnderstood)
        return no_answer(str(best.result), replace(evidence, words_at_fault=is_misread))
    confidence = round(math.prod(inquiry.notes.values()), 3)
    caveat = f", leaving out {_quoted(parsed.ignored)}, which I do not understand" * bool(parsed.ignored)
    return Answer(best.result.value, confidence, spoken(best.result) + caveat, evidence, best.result.unit)


def _at_its_time(surroundings: Surroundings, plan: p.Plan) -> Surroundings:
    """Where something was during a period is where it was at the period's end."""
    time = plan.at or (plan.during.end if plan.during and isinstance(plan.question, p.Locate) else None)
    clock_us = surroundings.scene.at_us or surroundings.catalogue.record.clock_us
    if time is None or (plan.at is None and clock_us is not None and to_us(time) >= clock_us):
        return surroundings
    scene = replace(surroundings.scene, at_us=to_us(time))
    try:
        return Surroundings(scene, catalogue_of(scene))
    except BadInput as error:
        raise CannotTell(str(error)[0].lower() + str(error)[1:].removesuffix(".")) from error


def _outcomes(
    surroundings: Surroundings,
    parsed: Parsed,
    context: Context,
    choices: Mapping[p.Select, Sequence[str]],
    notes: Mapping[str, float],
    share: float,
    allowance: int,
) -> list[_Outcome]:
    inquiry = Inquiry(surroundings, parsed.plan, context, choices, notes=dict(notes))
    try:
        result = in_unit(execute(inquiry, len(parsed.ignored)), parsed.plan.unit)
        records.vouch_for_time(inquiry, period_is_loose=parsed.period_is_loose)
        return [
            _Outcome(share, as_option(result, context.options, inquiry.labels) if context.options else result, inquiry)
        ]
    except CannotTell as why:
        return [_Outcome(share, why, inquiry)]
    except Ambiguous as caught:
        ambiguity = caught
    whole = sum(ambiguity.odds.values())
    ambiguity.odds = narrowed(inquiry, {thing: odds / whole for thing, odds in ambiguity.odds.items()})
    readings = [([thing.id], odds) for thing, odds in ambiguity.odds.items()]
    if ambiguity.any_will_do and len(readings) > 1:
        # "Within 3 m of the exit", where there are two, may well mean of either.
        every = [thing.id for thing in ambiguity.odds]
        readings = [(every, 0.5), *((ids, odds / 2) for ids, odds in readings)][
            : allowance if len(readings) < allowance else 1
        ]
    if len(readings) > allowance:
        inquiry.clarification = best_question(inquiry, ambiguity.odds)
        return [
            _Outcome(
                share, CannotTell(f"{len(readings):,} things fit {select_text(ambiguity.select)}. Say which"), inquiry
            )
        ]
    return [
        replace(outcome, ambiguity=ambiguity if len(ambiguity.odds) > 1 else outcome.ambiguity)
        for ids, odds in readings
        for outcome in _outcomes(
            surroundings,
            parsed,
            context,
            {**choices, ambiguity.select: ids},
            inquiry.notes,
            share * odds,
            allowance // len(readings),
        )
    ]


def _agree(one: _Outcome, other: _Outcome) -> bool:
    if isinstance(one.result, CannotTell) or isinstance(other.result, CannotTell):
        return isinstance(one.result, CannotTell) and isinstance(other.result, CannotTell)
    return same_value(one.result.value, other.result.value)


def _note_ambiguity(inquiry: Inquiry, ambiguity: Ambiguous, agreement: float, outcomes: Sequence[_Outcome]) -> None:
    phrase, taken = select_text(ambiguity.select), list(inquiry.choices[ambiguity.select])
    inquiry.entities += taken
    if agreement > 0.999:
        inquiry.note(f"{len(ambiguity.odds)} things fit {phrase}, and the answer is the same for each.")
        return
    others = [
        f"{spoken(each.result)} for {' or '.join(each.inquiry.choices[ambiguity.select])}"
        for each in outcomes
        if isinstance(each.result, Result) and list(each.inquiry.choices.get(ambiguity.select, taken)) != taken
    ]
    inquiry.note(
        f"Several things fit {phrase}. This is for {' or '.join(taken[:8])}; it is {some(others, 4)}.",
        min(agreement, CONFIDENT),
    )
    inquiry.clarification = best_question(inquiry, ambiguity.odds)
    inquiry.candidates = [Candidate(each.id, each.label, round(odds, 4), []) for each, odds in ambiguity.odds.items()][
        :8
    ]


def _quoted(words: Sequence[str]) -> str:
    return ", ".join(f'"{word}"' for word in words)
